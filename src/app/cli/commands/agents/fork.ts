import type { Command } from '../../command.ts';
import { createResumeOrForkCommand, type ResumeOrForkOptions } from '../../resume-or-fork-command.ts';

export const command: Command<ResumeOrForkOptions> = {
  usage: ['f NAME|ID|TITLE [OPTIONS] [ARGS…]'],
  summary: 'Fork an agent, or any saved conversation',
  details:
    'The fork is a new agent with a copy of the conversation, and the same directory, tag and flags. A flag that ' +
    'you pass again replaces the saved one. The original may be running, and keeps its messages.',
  examples: ["hcom f luna --terminal tmux --hcom-prompt 'try the other approach'"],
  ...createResumeOrForkCommand('fork'),
};
