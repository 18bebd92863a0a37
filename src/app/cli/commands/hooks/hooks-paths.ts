import { existsSync } from 'node:fs';
import { listUserHookApprovals } from '../../../../features/user-hooks/approvals.ts';
import { listHookFileCandidates } from '../../../../features/user-hooks/config-paths.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['hooks paths'],
  summary: 'Show where hooks for this directory are read from',
  details: 'The files load in this order. A hook replaces an earlier one of the same name.',
  examples: ['hcom hooks paths'],
  maxOperands: 0,

  async run({ runtime: { paths }, cwd, writeStdout }) {
    const untrusted = (await listUserHookApprovals(paths, cwd)).map(({ title }) => title);
    const getFileState = (path: string): string =>
      untrusted.includes(path) ? 'not trusted' : existsSync(path) ? 'found' : 'absent';
    writeStdout(
      formatTable(
        listHookFileCandidates(paths, cwd).map(({ path, project }) => [
          project ? 'project' : 'global',
          getFileState(path),
          path,
        ]),
      ),
    );
    return 0;
  },
};
