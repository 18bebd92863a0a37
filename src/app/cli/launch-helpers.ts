import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import type { AgentCli } from '../../../hooks/index.ts';
import { type Caller, identifyCaller } from '../../core/agents/caller.ts';
import { resolveAgentName } from '../../core/agents/lookup.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { type LaunchResult, launchAgents } from '../../core/launch/launch.ts';
import type { LaunchPlan } from '../../core/launch/plan.ts';
import { waitForReadiness } from '../../core/launch/readiness.ts';
import type { SettingName } from '../../core/runtime/config/keys.ts';
import { isSandboxed } from '../../core/runtime/start-daemon.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { OptionSpec } from '../input/option-spec.ts';
import type { CommandContext } from './context.ts';

/** The options of every command that starts an agent. */
export interface PlacementOptions {
  readonly tag?: string;
  readonly terminal?: string;
  readonly dir?: string;
  readonly headless?: boolean;
  readonly runHere?: boolean;
  readonly batchId?: string;
}

export const placementOptions: readonly OptionSpec[] = [
  ['--tag <tag>', 'name the agents TAG-base, and address them all as @TAG'],
  ['--terminal <preset>', 'where to open them; see hcom config terminal --info'],
  ['--dir <directory>', 'their working directory'],
  ['--headless', 'run without a visible pane; hcom term and hcom attach still work'],
  ['--run-here', 'run in this terminal'],
  ['--no-run-here', 'open a new pane'],
  ['--batch-id <id>', 'the batch id, for hcom events launch'],
];

/** Like `identifyCaller`, but ignores an unknown `name`: scripts pass `--name` before that agent exists. */
export function identifyCallerLeniently(context: CommandContext, name: string | undefined): Caller {
  const namedAgent = name === undefined ? undefined : resolveAgentName(context.runtime.store, name);
  return identifyCaller(
    context.runtime.store,
    context,
    namedAgent?.stoppedAt || namedAgent?.kind === 'remote' ? undefined : namedAgent?.name,
  );
}

/** Resolves the fields of a launch plan that come from the placement options and the config. */
export function resolvePlacement(
  context: CommandContext,
  caller: Caller,
  options: PlacementOptions,
  { cli, count }: { cli: AgentCli; count: number },
): Pick<LaunchPlan, 'cli' | 'count' | 'tag' | 'directory' | 'terminal' | 'batchId'> {
  const getSetting = (key: SettingName): string => context.runtime.config.getString(key, context);
  const isAtShell = count === 1 && !caller.tool && !caller.agent && context.execInCaller !== undefined;
  const shouldRunHere = options.runHere ?? (isAtShell && options.terminal === undefined);
  return {
    cli,
    count,
    tag: options.tag ?? (getSetting('tag') || undefined),
    directory: resolve(context.cwd, options.dir?.replace(/^~(?=\/|$)/, context.env.HOME ?? '~') ?? '.'),
    terminal: options.headless ? 'headless' : shouldRunHere ? 'here' : (options.terminal ?? getSetting('terminal')),
    batchId: options.batchId ?? randomBytes(4).toString('hex'),
  };
}

/** Launches `plan`, prints the result, waits for readiness, and returns the exit code. */
export async function launchAndReport(
  context: CommandContext,
  caller: Caller,
  plan: LaunchPlan,
  verb = 'launch',
): Promise<number> {
  if (isSandboxed(context.env)) {
    throw new HcomError('agents cannot be launched from inside a sandbox. Run this command with approval, outside it.');
  }
  if (plan.terminal === 'here' && !context.execInCaller) {
    throw new HcomError('there is no terminal to run the agent in. Use --terminal or --headless.');
  }
  const startedAt = performance.now();
  const launched = await launchAgents(context.runtime, caller, context, plan);
  if (launched.execArgv && context.execInCaller) return context.execInCaller(launched.execArgv);
  context.report?.({ kind: 'launched', names: launched.agents.map(({ name }) => name) });
  context.writeStdout(formatLaunchAnnouncement(plan, launched, verb, context.env.HCOM_REMOTE_SUFFIX));
  return reportReadiness(context, plan.batchId, launched, startedAt);
}

function formatLaunchAnnouncement(
  { cli, count, batchId }: LaunchPlan,
  { agents, failures, isHidden }: LaunchResult,
  verb: string,
  deviceSuffix: string | undefined,
): string {
  const noun = `${cli.label} agent${count === 1 ? '' : 's'}`;
  const countText =
    failures.length > 0 ? `${agents.length}/${count} ${noun} (${failures.length} failed)` : `${count} ${noun}`;
  const tip = isHidden ? `[tip] Running headless. To see one: hcom attach ${agents[0]?.name}\n` : '';
  const printTip =
    agents[0]?.kind === 'print'
      ? `[tip] Print mode reads no stdin, and takes further turns by mail. For its replies: hcom transcript ${agents[0].name}\n`
      : '';
  const names = agents.map(({ name }) => (deviceSuffix ? `${name}:${deviceSuffix}` : name)).join(' ');
  return `Started the ${verb} process for ${countText}\nNames: ${names}\nBatch id: ${batchId}\n${deviceSuffix ? '' : tip + printTip}`;
}

export async function reportReadiness(
  context: CommandContext,
  batchId: string,
  { agents, failures }: Pick<LaunchResult, 'agents' | 'failures'>,
  startedAt: number,
): Promise<number> {
  const timeoutMs = (context.runtime.config.getNumber('launch_timeout', context) + agents.length - 1) * 1000;
  const names = agents.map(({ name }) => name);
  const { ready, failed, blocked, launching } = await waitForReadiness(context.runtime, names, {
    timeoutMs,
    signal: context.signal,
  });
  const elapsed = `${((performance.now() - startedAt) / 1000).toFixed(1)}s`;
  const readyCountText = `${ready.length}/${agents.length + failures.length} ready`;
  // A tip names a command for this device, which a caller on another cannot run.
  const writeTip = (text: string): void => context.writeStdout(context.env.HCOM_REMOTE_SUFFIX ? '' : `[tip] ${text}\n`);
  const joinNames = (group: readonly Agent[]): string => group.map(({ name }) => name).join(', ');

  for (const reason of [...failures, ...failed.map((agent) => `${agent.name}: ${agent.status.detail ?? 'killed'}`)]) {
    context.writeStdout(`Launch failed: ${reason.replace(/\s*\n\s*/g, ' | ')} (batch: ${batchId}).\n`);
  }
  for (const agent of blocked) {
    context.writeStdout(
      `Launch blocked: ${getDisplayName(agent)} waits at ${agent.status.detail} (batch: ${batchId}).\n`,
    );
    writeTip(`Answer it in its pane: hcom attach ${agent.name}`);
  }
  if (launching.length > 0) {
    context.writeStdout(
      `Still launching after ${elapsed}: ${joinNames(launching)} (${readyCountText}, batch: ${batchId}).\n`,
    );
    writeTip(`See its screen: hcom term ${launching[0]?.name}`);
  }
  if (failures.length + failed.length > 0) return 1;
  if (blocked.length + launching.length > 0) return 2;
  context.writeStdout(`Launch ready: ${joinNames(ready)} (${readyCountText}, ${elapsed}).\n`);
  return 0;
}
