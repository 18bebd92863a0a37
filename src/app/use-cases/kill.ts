import { isGroupSelector, selectAgents } from '../../core/agents/lookup.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { isAbandonedLaunch, isAwaitingProcess, killAgents, waitForProcessStart } from '../../core/lifecycle/kill.ts';
import { killSpawnTrees } from '../../core/lifecycle/kill-tree.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';
import { isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';

export interface KillResult {
  readonly killed: readonly Agent[];
  /** Set if a selected agent's pane did not open in time, so that it is still running. */
  readonly error?: HcomError;
}

/** Kills the agents that `selectors` name. An agent without a process is an error, unless a group selected it. */
export async function killSelectedAgents(
  runtime: RuntimeContext,
  selectors: readonly string[],
  { killedBy, includesSpawned }: { readonly killedBy: string; readonly includesSpawned?: boolean },
): Promise<KillResult> {
  const selected = await waitForProcessStart(runtime, () => selectAgents(runtime.store, selectors));
  if (includesSpawned) return { killed: await killSpawnTrees(runtime, selected, killedBy) };
  const group = selectors.find(isGroupSelector);
  const killed = selected.filter((agent) =>
    agent.process ? !agent.stoppedAt || isRunning(agent.process) : isAbandonedLaunch(agent),
  );
  const unkillable = selected.find((agent) => !killed.includes(agent));
  if (unkillable && (group === undefined || (killed.length === 0 && group !== 'all'))) {
    throw new HcomError(explainUnkillable(unkillable));
  }
  await killAgents(runtime, killed, killedBy);
  const opening = selected.find((agent) => isAwaitingProcess(agent) && !killed.includes(agent));
  return { killed, error: opening && new HcomError(explainUnkillable(opening)) };
}

function explainUnkillable(agent: Agent): string {
  if (agent.stoppedAt) return `${getDisplayName(agent)} has ended already.`;
  if (isAwaitingProcess(agent))
    return `the pane of ${getDisplayName(agent)} has not opened yet. Try again when it has.`;
  return `hcom did not launch ${getDisplayName(agent)}, so it has no process to terminate. Unregister it with: hcom stop ${agent.name}`;
}
