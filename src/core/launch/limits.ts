import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { listAncestorNames } from '../agents/spawn-tree.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';

/** Prevents unbounded spawning. Limits are read only from the config file, since `spawner` controls its environment. */
export function checkSpawnLimits({ store, config }: RuntimeContext, spawner: Agent, count: number): void {
  const maxDepth = config.getNumber('spawn_depth');
  if (listAncestorNames(store, spawner).length >= maxDepth) {
    throw new HcomError(
      `agents may spawn agents only ${maxDepth} levels deep, and ${spawner.name} is at that depth. ` +
        'Do the work yourself, or ask @bigboss to raise spawn_depth.',
    );
  }
  const maxCount = config.getNumber('spawn_count');
  const spawnedCount = listLiveAgents(store).filter((agent) => agent.spawner && agent.kind !== 'remote').length;
  if (spawnedCount + count > maxCount) {
    throw new HcomError(
      `${spawnedCount} spawned agents are running, and ${count} more would exceed the limit of ${maxCount}. ` +
        'Kill those that are done, or ask @bigboss to raise spawn_count.',
    );
  }
}
