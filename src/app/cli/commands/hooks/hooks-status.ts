import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { isCliInstalled, parseCliNames, runForEachCli } from '../../cli-selection.ts';
import type { Command } from '../../command.ts';

export const command: Command<{ readonly json?: boolean }> = {
  usage: ['hooks [status] [CLI…] [--json]'],
  summary: "Show which CLIs have hcom's hooks in their own settings",
  details:
    'An agent that hcom launches needs none of this: it gets its hooks with the launch. These hooks are for a CLI ' +
    'that you start yourself, whose agent then joins by running hcom start.',
  options: [['--json', 'print JSON']],
  examples: ['hcom hooks', 'hcom hooks status claude'],

  async run(context, { options, operands }) {
    const statusByCli: Record<string, { installed: boolean; hooks: boolean; settings_path: string }> = {};
    const exitCode = await runForEachCli(context, parseCliNames(operands), async (cli, hooks) => {
      const status = await hooks.getStatus();
      statusByCli[cli.name] = {
        installed: isCliInstalled(context, cli),
        hooks: status.isInstalled,
        settings_path: status.path,
      };
    });
    const rows = Object.entries(statusByCli).map(([name, { installed, hooks, settings_path }]) => {
      if (hooks) return [`[✓] ${name}`, `hooks in ${settings_path}`];
      return installed
        ? [`[~] ${name}`, `no hooks; to add them: hcom hooks add ${name}`]
        : [`[✗] ${name}`, 'not on PATH'];
    });
    const note = 'Only a CLI that you start without hcom needs these hooks.\n';
    context.writeStdout(options.json ? `${stringifySorted(statusByCli)}\n` : formatTable(rows) + note);
    return exitCode;
  },
};
