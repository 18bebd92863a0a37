import type { Agent } from '../../store/agent-record.ts';
import { selectAgentsIncludingStopped } from '../agents/selection.ts';
import { reapDeadAgents } from '../lifecycle/dead-agents.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';

/** Lists the agents lost to a reboot or a terminal crash, oldest first. */
export async function listLostAgents(runtime: RuntimeContext, selectors: readonly string[]): Promise<Agent[]> {
  // Immediately after a reboot, no daemon has marked them dead yet.
  await reapDeadAgents(runtime, true);
  return selectAgentsIncludingStopped(runtime.store, selectors)
    .filter(({ status, subagent }) => status.context === 'exit:lost' && !subagent)
    .sort((one, other) => one.createdAt - other.createdAt);
}
