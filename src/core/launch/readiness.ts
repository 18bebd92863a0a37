import type { Agent } from '../../store/agent-record.ts';
import { findAgent, findAgentByKey } from '../../store/agents.ts';
import { resolveCurrentName } from '../agents/lookup.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { type WaitOptions, waitForCondition } from '../runtime/wait.ts';

export type LaunchStage = 'ready' | 'failed' | 'blocked' | 'launching';

export type AgentsByStage = Readonly<Record<LaunchStage, readonly Agent[]>>;

export function getLaunchStage({ readyAt, stoppedAt, status }: Agent): LaunchStage {
  if (readyAt) return 'ready';
  if (stoppedAt) return 'failed';
  return status.value === 'blocked' ? 'blocked' : 'launching';
}

/** Waits until no agent in `names` is still launching, and groups them by launch stage. */
export async function waitForReadiness(
  runtime: RuntimeContext,
  names: readonly string[],
  waitOptions: WaitOptions,
): Promise<AgentsByStage> {
  // Track agents by key, because an agent may rename itself in its first turn.
  const keys = names.flatMap((name) => findAgent(runtime.store, resolveCurrentName(runtime.store, name))?.key ?? []);
  const groupByStage = (): AgentsByStage => {
    const stages: Record<LaunchStage, Agent[]> = { ready: [], failed: [], blocked: [], launching: [] };
    for (const agent of keys.flatMap((key) => findAgentByKey(runtime.store, key) ?? []))
      stages[getLaunchStage(agent)].push(agent);
    return stages;
  };
  await waitForCondition(runtime, () => groupByStage().launching.length === 0 || undefined, waitOptions);
  return groupByStage();
}
