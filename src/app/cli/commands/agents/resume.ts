import type { Command } from '../../command.ts';
import { createResumeOrForkCommand, type ResumeOrForkOptions } from '../../resume-or-fork-command.ts';

export const command: Command<ResumeOrForkOptions> = {
  usage: ['r NAME|ID|TITLE [OPTIONS] [ARGS…]'],
  summary: 'Resume a stopped agent, or any saved conversation',
  details:
    'An agent keeps its name, conversation, directory, tag, flags, subscriptions and unread messages. A flag that ' +
    'you pass again replaces the saved one. A conversation that was started outside hcom gets a new name.',
  examples: ['hcom r luna', 'hcom r luna --model opus --terminal tmux', 'hcom r 0b7e61c2-5d1f-4c0a-9a55-3f2e8d7c1b64'],
  ...createResumeOrForkCommand('resume'),
};
