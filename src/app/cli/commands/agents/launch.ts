import { join as joinWords } from 'shlex';
import { type AgentCli, findCli } from '../../../../../hooks/index.ts';
import { listKnownClis } from '../../../../core/launch/known-clis.ts';
import { getLaunchDefaults } from '../../../../core/launch/launch-defaults.ts';
import type { LaunchPlan } from '../../../../core/launch/plan.ts';
import { createWorktreeFactory } from '../../../../features/worktrees/create.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatSuggestion } from '../../../../lib/text/format.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import {
  identifyCallerLeniently,
  launchAndReport,
  type PlacementOptions,
  placementOptions,
  resolvePlacement,
} from '../../launch-helpers.ts';

interface Options extends PlacementOptions {
  readonly worktree?: string | true;
  readonly hcomPrompt?: string;
  readonly hcomSystemPrompt?: string;
  readonly system?: string;
}

export const command: Command<Options> = {
  usage: ['[N] CLI [OPTIONS] [ARGS…]'],
  summary: 'Launch agents',
  details:
    'A single agent launched from your shell runs in this terminal. A count above one, --terminal, or a call from ' +
    'an agent opens new panes and waits for them: exit 0 when all are ready, 1 if one failed, 2 if one is still ' +
    'launching or is blocked by a dialog. All other arguments, and everything after --, are passed to the CLI ' +
    'unchanged.',
  options: [
    ...placementOptions,
    ['--worktree [branch]', 'give each agent a git worktree of its own (default branch: hcom/NAME)'],
    ['--hcom-prompt <text>', 'the first prompt'],
    ['--hcom-system-prompt <text>', 'text for the system prompt'],
    ['--system <text>', 'the same as --hcom-system-prompt'],
    ['--pty', 'ignored; accepted for compatibility'],
  ],
  examples: ['hcom claude', 'hcom 2 codex --tag review --terminal tmux --hcom-prompt "read src/ and wait"'],
  allowsUnknownOptions: true,

  async run(context, { options, operands, trailingArgs = [], callerName }) {
    const hasCount = /^\d+$/.test(operands[0] ?? '');
    const [cliName = '', ...cliArgs] = operands.slice(hasCount ? 1 : 0);
    const cli = findCli(cliName) ?? (await requireDeclaredCli(context, cliName));
    const caller = identifyCallerLeniently(context, callerName);
    const placement = resolvePlacement(context, caller, options, { cli, count: hasCount ? Number(operands[0]) : 1 });
    if (placement.terminal === 'print')
      return printLaunchCommand(context, placement, options, [...cliArgs, ...trailingArgs]);
    const configured = getLaunchDefaults(context.runtime, cli, context.env);
    return launchAndReport(context, caller, {
      ...placement,
      createAgentDirectory: options.worktree ? await createWorktreeFactory(placement, options.worktree) : undefined,
      args: [...configured.args, ...cliArgs, ...trailingArgs],
      prompt: options.hcomPrompt,
      systemPrompt: options.hcomSystemPrompt ?? options.system ?? configured.systemPrompt,
    });
  },
};

async function requireDeclaredCli({ runtime }: CommandContext, cliName: string): Promise<AgentCli> {
  // Imported lazily: validating a declared CLI loads zod, which would slow the launch of a built-in CLI.
  const { findDeclaredCli } = await import('../../../../core/launch/declared-clis.ts');
  const cli = findDeclaredCli(runtime, cliName);
  if (cli) return cli;
  const names = listKnownClis(runtime).map(({ name }) => name);
  const errorMessage =
    cliName === '' ? 'specify the CLI to launch.' : `unknown CLI '${cliName}'.${formatSuggestion(cliName, names)}`;
  throw new HcomError(
    `${errorMessage} Choose from ${names.join(', ')}, or run any program with: hcom start -- COMMAND`,
  );
}

/** Implements `--terminal print`: prints the launch command for the user to run in any terminal. */
function printLaunchCommand(
  { writeStdout, writeStderr, runtime: { paths } }: CommandContext,
  { cli, tag, directory }: Pick<LaunchPlan, 'cli' | 'tag' | 'directory'>,
  { batchId, worktree, hcomPrompt, hcomSystemPrompt, system }: Options,
  args: readonly string[],
): number {
  const forwardedOptions = Object.entries({
    ...{ dir: directory, tag, 'batch-id': batchId, worktree },
    ...{ 'hcom-prompt': hcomPrompt, 'hcom-system-prompt': hcomSystemPrompt ?? system },
  }).flatMap(([flag, value]) => (value === undefined ? [] : value === true ? `--${flag}` : `--${flag}=${value}`));
  const command = [
    paths.shim,
    cli.name,
    '--run-here',
    ...forwardedOptions,
    ...(args.length > 0 ? ['--', ...args] : []),
  ];
  writeStdout(`${joinWords(['env', `HCOM_DIR=${paths.state}`, ...command])}\n`);
  writeStderr('Nothing was launched. Run that line in a terminal, once for each agent.\n');
  return 0;
}
