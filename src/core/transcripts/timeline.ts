import type { Exchange } from '../../../hooks/index.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents, listStoppedAgents } from '../../store/agents.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { readAgentExchanges } from './transcript.ts';

export interface TimelineEntry {
  readonly agent: Agent;
  readonly exchange: Exchange;
  readonly at: number;
}

/** Merges the `last` exchanges of live and stopped agents, oldest first. Calls `onSkip` per unreadable transcript. */
export async function buildTimeline(
  runtime: RuntimeContext,
  last: number,
  onSkip: (error: unknown) => void,
): Promise<TimelineEntry[]> {
  const agents = [...listLiveAgents(runtime.store), ...listStoppedAgents(runtime.store, -1)];
  const visitedIds = new Set<string | undefined>();
  let entries: TimelineEntry[] = [];
  for (const agent of agents.filter(({ transcriptPath, kind }) => transcriptPath && kind !== 'remote')) {
    // The remaining agents stopped before the oldest retained exchange.
    if (entries.length === last && agent.stoppedAt && agent.stoppedAt < (entries[0]?.at ?? Infinity)) break;
    if (visitedIds.has(agent.conversationId)) continue;
    visitedIds.add(agent.conversationId);
    try {
      for await (const exchange of readAgentExchanges(runtime, agent, { last })) {
        entries.push({ agent, exchange, at: Date.parse(exchange.timestamp) || 0 });
      }
    } catch (error) {
      onSkip(error);
    }
    entries = entries.sort((one, other) => one.at - other.at).slice(Math.max(0, entries.length - last));
  }
  return entries;
}
