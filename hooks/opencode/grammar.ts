import type { Grammar } from '../common/arguments.ts';

export const historyFlags = ['--continue', '--session', '--fork', '--cloud-fork'];

export const grammar: Grammar = {
  switches: [
    '--continue',
    '--fork',
    '--cloud-fork',
    '--print-logs',
    '--pure',
    '--mdns',
    '--auto',
    '--mini',
    '--no-replay',
  ],
  variadicFlags: ['--cors'],
  aliases: { '-m': '--model', '-c': '--continue', '-s': '--session' },
  oneTimeFlags: [...historyFlags, '--prompt', '--worktree'],
};
