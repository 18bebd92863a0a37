import { getDisplayName, userName } from '../../core/agents/names.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import { getInboxFileName, writeJsonAtomically } from './inbox-directory.ts';

export const heartbeatIntervalMs = 5000;

/** Writes `heartbeat.json`: the bridge's status, the current time, and the inboxes that the agent can write to. */
export function writeHeartbeat(store: Store, agent: Agent, status: 'running' | 'stopped'): void {
  const otherAgents = listLiveAgents(store).filter(({ name }) => name !== agent.name);
  writeJsonAtomically('heartbeat.json', {
    agent: agent.name,
    status,
    timestamp: new Date().toISOString(),
    interval_seconds: heartbeatIntervalMs / 1000,
    team: [
      ...otherAgents.map((other) => ({
        inbox: getInboxFileName(getDisplayName(other)),
        tool: other.tool,
        status: other.status.value,
      })),
      { inbox: getInboxFileName(userName), tool: 'person' },
    ],
  });
}
