import type { Command } from '../../../command.ts';
import { command as confessCommand } from './confess.ts';
import { command as debateCommand } from './debate.ts';
import { command as fatcowCommand } from './fatcow.ts';
import { command as reviewCommand } from './review.ts';

/** Not in the command registry, because a user's script of the same name takes precedence. */
export const bundledWorkflows: ReadonlyMap<string, Command> = new Map<string, Command>(
  Object.entries({ confess: confessCommand, debate: debateCommand, fatcow: fatcowCommand, review: reviewCommand }),
);
