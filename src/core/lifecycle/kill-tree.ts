import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { listAncestorNames } from '../agents/spawn-tree.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { isAbandonedLaunch, killAgents, waitForProcessStart } from './kill.ts';

/** Kills `roots` and all their descendants, including those of stopped spawners. Returns the killed agents. */
export async function killSpawnTrees(runtime: RuntimeContext, roots: readonly Agent[], by: string): Promise<Agent[]> {
  const { store } = runtime;
  const isRoot = (name: string): boolean => roots.some((root) => root.name === name);
  const listMembers = (): Agent[] =>
    listLiveAgents(store).filter(
      (agent) => agent.kind !== 'remote' && [agent.name, ...listAncestorNames(store, agent)].some(isRoot),
    );
  const killed: Agent[] = [];
  // Repeat until none is left, since agents can spawn more while they are being killed.
  for (;;) {
    const targets = (await waitForProcessStart(runtime, listMembers)).filter(
      (agent) => agent.process || isAbandonedLaunch(agent),
    );
    if (targets.length === 0) return killed;
    await killAgents(runtime, targets, by);
    killed.push(...targets);
  }
}
