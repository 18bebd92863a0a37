import { rmSync } from 'node:fs';
import { closePanes } from '../../../terminals/index.ts';
import { isRunning } from '../../lib/process/process-table.ts';
import { terminateTrees } from '../../lib/process/terminate.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findRunningDaemon } from '../runtime/daemon-address.ts';
import { getAgentDirectory } from '../runtime/paths.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { waitForCondition } from '../runtime/wait.ts';
import { markStopped } from './stop.ts';

const processStartTimeoutMs = 5000;

/** Returns `selectAgents()` once every launching agent in it has a process to terminate, or after the timeout. */
export async function waitForProcessStart(runtime: RuntimeContext, selectAgents: () => Agent[]): Promise<Agent[]> {
  const waitOptions = { timeoutMs: processStartTimeoutMs, signal: new AbortController().signal };
  await waitForCondition(runtime, () => !selectAgents().some(isAwaitingProcess) || undefined, waitOptions);
  return selectAgents();
}

/** Whether the command that launched `agent` died before the pane opened. */
export function isAbandonedLaunch(agent: Agent): boolean {
  return isAwaitingProcess(agent) && agent.launch?.opener !== undefined && !isRunning(agent.launch.opener);
}

export function isAwaitingProcess({ launch, process, stoppedAt, kind }: Agent): boolean {
  return launch !== undefined && !process && !stoppedAt && kind !== 'remote';
}

/** Marks the agents stopped, terminates their process trees and closes their panes. */
export async function killAgents(runtime: RuntimeContext, agents: readonly Agent[], by: string): Promise<void> {
  runtime.store.write(() => {
    for (const agent of agents) markStopped(runtime.store, agent, { by, reason: 'killed' });
  });
  // The daemon is a descendant of the command that started it for as long as that command runs.
  const excludedPids = [process.pid, findRunningDaemon(runtime.paths)?.pid ?? process.pid];
  await terminateTrees(
    agents.flatMap((agent) => agent.process ?? []),
    excludedPids,
  );
  await cleanUpAgents(runtime, agents);
}

/** Deletes the private directories and closes the panes of agents whose processes have exited. */
export async function cleanUpAgents({ paths }: RuntimeContext, agents: readonly Agent[]): Promise<void> {
  for (const agent of agents) rmSync(getAgentDirectory(paths, agent), { recursive: true, force: true });
  await closePanes(agents.flatMap((agent) => agent.pane ?? []));
}
