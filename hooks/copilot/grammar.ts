import type { Grammar } from '../common/arguments.ts';

export const historyFlags = ['--resume', '--continue', '--session-id', '--connect', '--name'];

/** Copilot has no positional prompt, so an argument after a flag is always its value and `switches` can be empty. */
export const grammar: Grammar = {
  switches: [],
  variadicFlags: [
    '--allow-tool',
    '--deny-tool',
    '--available-tools',
    '--excluded-tools',
    '--secret-env-vars',
    '--allow-url',
    '--deny-url',
  ],
  aliases: { '-i': '--interactive', '-p': '--prompt', '-r': '--resume', '-n': '--name' },
  oneTimeFlags: [...historyFlags, '--interactive', '--prompt'],
};
