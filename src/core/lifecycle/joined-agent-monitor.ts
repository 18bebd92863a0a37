import { uptime } from 'node:os';
import { isPidInUse } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgentByConversation } from '../../store/agents.ts';
import type { Daemon } from '../runtime/service.ts';
import { removeMarkers } from './join-markers.ts';
import { markStopped } from './stop.ts';

/** Marks a self-joined agent stopped when its `hookParent` exits, and deletes its marker so its hooks stop calling. */
export function startJoinedAgentMonitor(daemon: Daemon): void {
  const { store, paths } = daemon.runtime;
  let hasJoinedAgents = false;
  const isJoined = (conversationId: string): boolean => {
    const agent = findAgentByConversation(store, conversationId);
    if (!agent || agent.stoppedAt || agent.kind !== 'joined') return false;
    const reason = detectStopReason(agent);
    if (reason) markStopped(store, agent, { by: 'hcom', reason });
    hasJoinedAgents ||= !reason && agent.deliveryMode === 'hooks';
    return !reason;
  };
  daemon.runEvery(1000, () => {
    hasJoinedAgents = false;
    removeMarkers(paths, isJoined);
  });
  daemon.keepAliveWhile(() => hasJoinedAgents);
}

/** `startAgentMonitor` covers agents with a known `process`. For the others, only `hookParent` can be checked. */
function detectStopReason({ process, hookParent, statusAt }: Agent): 'lost' | 'closed' | undefined {
  if (process || hookParent === undefined) return undefined;
  if (statusAt < Date.now() - uptime() * 1000) return 'lost';
  return isPidInUse(hookParent) ? undefined : 'closed';
}
