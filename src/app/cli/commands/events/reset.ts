import { existsSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Archive } from '../../../../core/events/archives.ts';
import { getEnvFilePath } from '../../../../core/runtime/paths.ts';
import { resetLog } from '../../../../features/archive/reset.ts';
import { formatCount } from '../../../../lib/text/format.ts';
import { createChoiceParser, parseOperand } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { command as hooksRemoveCommand } from '../hooks/hooks-remove.ts';

const effects: Readonly<Record<string, string>> = {
  log: 'archive the log, unregister every agent and start empty',
  hooks: "remove hcom's hooks from the CLIs' settings",
  all: "archive the log and the settings, unregister every agent and remove hcom's hooks",
};

export const command: Command = {
  usage: ['reset [hooks|all]'],
  summary: 'Archive the log, unregister every agent and start with an empty log',
  details:
    'Nothing is lost: read the old log with hcom archive 1. The agents keep running; to terminate them, run hcom ' +
    'kill all first. "hooks" only removes the hooks. "all" does both, and moves config.toml and env to the ' +
    'archive. An agent must add --go.',
  examples: ['hcom kill all && hcom reset', 'hcom reset all'],
  maxOperands: 1,

  async run(context, invocation) {
    const { operands, isConfirmed, getCaller } = invocation;
    const scope = operands[0] === undefined ? 'log' : parseOperand(operands[0], createChoiceParser('hooks', 'all'));
    const { tool, agent } = getCaller();
    if (tool && !isConfirmed) {
      context.writeStdout(
        `Nothing was done. This would ${effects[scope]}. If you were asked to, run it again with --go.\n`,
      );
      return 0;
    }
    if (scope !== 'hooks') {
      const archive = await archiveLog(context, agent?.name ?? 'user');
      if (scope === 'all') archiveSettings(context, archive);
    }
    return scope === 'log' ? 0 : hooksRemoveCommand.run(context, { ...invocation, operands: [] });
  },
};

async function archiveLog({ runtime, writeStdout }: CommandContext, by: string): Promise<Archive> {
  const { archive, stopped, running, unread } = await resetLog(runtime, by);
  writeStdout(`Archived to ${archive.directory}\nStopped ${formatCount(stopped.length, 'agent')}; the log is empty.\n`);
  if (unread.size > 0) {
    const counts = [...unread].map(([name, { count }]) => `${count} for ${name}`).join(', ');
    writeStdout(`Unread messages were archived, and will not be delivered: ${counts}. See: hcom archive 1\n`);
  }
  if (running.length > 0)
    writeStdout(`Some are still running. To terminate them: hcom kill ${running.map(({ name }) => name).join(' ')}\n`);
  return archive;
}

function archiveSettings({ runtime: { paths }, writeStdout }: CommandContext, { directory }: Archive): void {
  for (const path of [paths.config, getEnvFilePath(paths)].filter(existsSync)) {
    renameSync(path, join(directory, basename(path)));
    writeStdout(`Moved ${basename(path)} to the archive.\n`);
  }
}
