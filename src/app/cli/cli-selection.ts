import { type AgentCli, agentClis, findCli } from '../../../hooks/index.ts';
import { findProgram } from '../../../terminals/index.ts';
import { type BoundSettingsHooks, loadSettingsHooks } from '../../core/launch/settings-hooks.ts';
import { getErrorMessage, HcomError } from '../../lib/errors.ts';
import { formatSuggestion } from '../../lib/text/format.ts';
import type { CommandContext } from './context.ts';

const clisWithHooks = agentClis.filter((cli) => cli.loadSettingsHooks);

/** Returns the CLIs that `words` name, or undefined if `words` is empty or includes `all`. */
export function parseCliNames(words: readonly string[]): AgentCli[] | undefined {
  if (words.length === 0 || words.includes('all')) return undefined;
  return words.map((word) => {
    const cli = findCli(word.toLowerCase());
    if (cli?.loadSettingsHooks) return cli;
    const names = clisWithHooks.map(({ name }) => name);
    const errorMessage = cli
      ? `${cli.label} does not support hooks.`
      : `unknown CLI '${word}'.${formatSuggestion(word, names)}`;
    throw new HcomError(`${errorMessage} Choose from: ${names.join(', ')}, all. See: hcom hooks --help`);
  });
}

export function isCliInstalled({ env }: CommandContext, cli: AgentCli): boolean {
  return findProgram(cli.executable, env) !== undefined;
}

/** Runs `action` on each CLI's hooks, and returns the exit code. An error is printed, and the other CLIs still run. */
export async function runForEachCli(
  context: CommandContext,
  clis: readonly AgentCli[] | undefined,
  action: (cli: AgentCli, hooks: BoundSettingsHooks) => Promise<void>,
): Promise<number> {
  let exitCode = 0;
  for (const cli of clis ?? clisWithHooks) {
    try {
      const hooks = await loadSettingsHooks(context.runtime, cli, context.env);
      if (hooks) await action(cli, hooks);
    } catch (error) {
      context.writeStderr(`Error: ${cli.label}: ${getErrorMessage(error).replace(/\.?$/, '.')}\n`);
      exitCode = 1;
    }
  }
  return exitCode;
}
