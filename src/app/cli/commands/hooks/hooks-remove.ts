import { parseCliNames, runForEachCli } from '../../cli-selection.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['hooks remove [CLI…|all]'],
  summary: "Remove hcom's hooks from a CLI's own settings",
  details: "It undoes hcom hooks add, and removes any hcom file that a launch wrote to the CLI's directories.",
  examples: ['hcom hooks remove', 'hcom hooks remove codex'],

  async run(context, { operands }) {
    let hasChanged = false;
    const exitCode = await runForEachCli(context, parseCliNames(operands), async (cli, hooks) => {
      const { path, isChanged, advice } = await hooks.remove();
      hasChanged ||= isChanged;
      if (isChanged) context.writeStdout(`${cli.label}: hooks removed (${path})\n${advice ? `  ${advice}\n` : ''}`);
    });
    if (!hasChanged && exitCode === 0) context.writeStdout('There were no hooks to remove.\n');
    return exitCode;
  },
};
