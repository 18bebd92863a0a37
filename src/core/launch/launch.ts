import { rmSync } from 'node:fs';
import { assertPresetUsable, type OpenedPane, openHere, openPanes, type Program } from '../../../terminals/index.ts';
import { getErrorMessage, HcomError } from '../../lib/errors.ts';
import { findParentProcess, identifyProcess } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import type { Caller, CallerProcess } from '../agents/caller.ts';
import { attachPane } from '../agents/transitions.ts';
import { getAgentDirectory } from '../runtime/paths.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { applyConfigEnv, buildSharedEnvironment, resolveConfigEnv } from './environment.ts';
import { isPrintModePlan, type LaunchPlan, validateLaunchPlan } from './plan.ts';
import { launchInPrintMode } from './print/launch-print-mode.ts';
import { prepareProgram } from './program.ts';
import { recordBatch, registerAgents, unregisterAgent } from './register.ts';
import { createTerminalContext } from './terminal-context.ts';

export interface LaunchResult {
  readonly agents: readonly Agent[];
  /** The error message for each agent that did not start. */
  readonly failures: readonly string[];
  /** True if the panes are not visible in any terminal. */
  readonly isHidden: boolean;
  /** For a launch in the caller's terminal: the argv that the caller's shim must exec. */
  readonly execArgv?: readonly string[];
}

type OpenResult = (OpenedPane & { readonly argv?: readonly string[] }) | Error;

/** Starts the agents of `plan`. If none starts, undoes their registration and throws. */
export async function launchAgents(
  runtime: RuntimeContext,
  caller: Caller,
  origin: CallerProcess,
  requestedPlan: LaunchPlan,
): Promise<LaunchResult> {
  runtime.config.assertValid(origin.env);
  const sharedEnv = buildSharedEnvironment(runtime, origin.env);
  const plan = { ...requestedPlan, configEnv: resolveConfigEnv(requestedPlan.cli, sharedEnv, requestedPlan.configEnv) };
  const env = applyConfigEnv(sharedEnv, plan.configEnv);
  const executable = validateLaunchPlan(plan, env);
  if (isPrintModePlan(plan)) return launchInPrintMode(runtime, { caller, origin, executable, env }, plan);
  const terminalContext = createTerminalContext(runtime, origin);
  const placement = { preset: plan.terminal };
  if (plan.terminal !== 'here') await assertPresetUsable(placement, terminalContext);

  const existingAgent = plan.name === undefined ? undefined : findAgent(runtime.store, plan.name);
  const registered = registerAgents(runtime, caller, plan, origin.env);
  let results: OpenResult[];
  try {
    const programs: Program[] = [];
    for (const agent of registered) programs.push(await prepareProgram(runtime, agent, plan, executable, env));
    results =
      plan.terminal === 'here'
        ? await Promise.all(programs.map((program) => openHere(program, origin.pid, terminalContext)))
        : await openPanes(programs, placement, terminalContext);
  } catch (error) {
    results = registered.map(() => new Error(getErrorMessage(error)));
  }

  const agents = runtime.store.write(() =>
    registered.flatMap((agent, index) => recordOpenResult(runtime, existingAgent, agent, results[index]) ?? []),
  );
  recordBatch(runtime, caller, plan, agents);
  const failures = results.filter((result) => result instanceof Error).map(getErrorMessage);
  if (agents.length === 0) throw new HcomError([...new Set(failures)].join('\n'));
  const opened = results.flatMap((result) => (result instanceof Error ? [] : [result]));
  return { agents, failures, isHidden: opened.some(({ isHidden }) => isHidden), execArgv: opened[0]?.argv };
}

function recordOpenResult(
  runtime: RuntimeContext,
  existingAgent: Agent | undefined,
  agent: Agent,
  result: OpenResult | undefined,
): Agent | undefined {
  if (result && !(result instanceof Error)) {
    // An already exited process gets a start time that never matches, so it is marked dead with its last output.
    const process = identifyProcess(result.pid) ?? { pid: result.pid, start: 'ended' };
    const terminalProcess = findParentProcess(result.pid);
    return attachPane(runtime.store, agent, { pane: result.pane, process, terminalProcess });
  }
  unregisterAgent(runtime, agent, existingAgent, getErrorMessage(result));
  rmSync(getAgentDirectory(runtime.paths, agent), { recursive: true, force: true });
  return undefined;
}
