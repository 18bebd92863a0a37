import { join } from 'node:path';
import { quote } from 'shlex';
import { packageRoot } from '../../../../core/runtime/package.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['tmux'],
  summary: 'Print the line that loads the tmux plugin',
  details:
    'After the prefix: a spawns an agent, A opens a spawn form, g goes to the agent that has waited longest, h opens ' +
    'the dashboard, e writes a message and K kills. A key that you have bound is not changed.',
  examples: ['hcom tmux >> ~/.tmux.conf && tmux source ~/.tmux.conf'],
  maxOperands: 0,

  run({ writeStdout }) {
    // The path is read by tmux's parser, then as a format, then by a shell.
    const format = quote(join(packageRoot, 'hcom.tmux')).replaceAll('#', '##');
    writeStdout(`run-shell "${format.replace(/["$\\]/g, '\\$&')}"\n`);
    return 0;
  },
};
