import { packageRoot, version } from '../../../../core/runtime/package.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['update [--check]'],
  summary: 'Show how to upgrade',
  details: 'hcom never checks the network for a newer version.',
  options: [['--check', 'ignored; accepted for compatibility']],
  examples: ['hcom update'],
  maxOperands: 0,

  run({ writeStdout }) {
    writeStdout(`This is hcom ${version}, which does not look for updates.\n`);
    writeStdout(
      `To upgrade, install it again; running agents are not interrupted. See: ${packageRoot}/docs/install.md\n`,
    );
    return 0;
  },
};
