import type { Grammar } from '../common/arguments.ts';

export const historyFlags = ['--resume', '--session-file', '--session-id'];

export const grammar: Grammar = {
  switches: [
    '--debug',
    '--skip-trust',
    '--sandbox',
    '--yolo',
    '--screen-reader',
    '--raw-output',
    '--accept-raw-output-risk',
  ],
  variadicFlags: [],
  aliases: {
    '-d': '--debug',
    '-m': '--model',
    '-p': '--prompt',
    '-i': '--prompt-interactive',
    '-w': '--worktree',
    '-s': '--sandbox',
    '-y': '--yolo',
    '-e': '--extensions',
    '-r': '--resume',
    '-o': '--output-format',
  },
  oneTimeFlags: [...historyFlags, '--prompt', '--prompt-interactive', '--worktree'],
  getSettingKey: ({ flag }) => (flag === '--yolo' ? '--approval-mode' : flag),
};
