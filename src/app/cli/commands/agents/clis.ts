import { listKnownClis } from '../../../../core/launch/known-clis.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['clis'],
  summary: 'Print each CLI that can be launched by name, and its program',
  examples: ['hcom clis'],
  maxOperands: 0,

  run({ runtime, writeStdout }) {
    writeStdout(formatTable(listKnownClis(runtime).map(({ name, executable }) => [name, executable])));
    return 0;
  },
};
