import { HcomError } from '../../../../lib/errors.ts';
import { isCliInstalled, parseCliNames, runForEachCli } from '../../cli-selection.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['hooks add [CLI…|all]'],
  summary: "Add hcom's hooks to a CLI's own settings, so that it can join when started without hcom",
  details:
    'With no name, it uses every CLI on PATH. Your entries, comments and symlinks are kept, and a file that cannot be ' +
    'parsed is not changed. The hooks do nothing until the agent runs hcom start.',
  examples: ['hcom hooks add claude'],

  async run(context, { operands }) {
    const requestedClis = parseCliNames(operands);
    let attemptCount = 0;
    let hasChanged = false;
    const exitCode = await runForEachCli(context, requestedClis, async (cli, hooks) => {
      if (!requestedClis && !isCliInstalled(context, cli)) return;
      attemptCount++;
      const { path, isChanged, advice } = await hooks.add();
      hasChanged ||= isChanged;
      context.writeStdout(
        `${cli.label}: hooks ${isChanged ? 'added to' : 'are already in'} ${path}\n${advice ? `  ${advice}\n` : ''}`,
      );
    });
    if (attemptCount === 0)
      throw new HcomError('no agent CLI is on PATH. Install one, or name it: hcom hooks add claude');
    if (hasChanged) context.writeStdout('Restart the CLI, then tell its agent to run: hcom start\n');
    return exitCode;
  },
};
