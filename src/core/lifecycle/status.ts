import { truncateText } from '../../lib/text/format.ts';
import type { AgentRun } from '../../store/agent-record.ts';
import { type Agent, type Status, usageLimitContext } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import { appendEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import { recordLifecycleEvent } from '../agents/lifecycle-events.ts';
import { changeStatus } from '../agents/transitions.ts';
import { reportUnanswered, reportUsageLimit } from '../messaging/delivery-notices.ts';
import { settlePrompt } from '../messaging/unanswered-prompt.ts';

const maxLoggedDetailLength = 4000;
const maxStoredDetailLength = 200;

/**
 * Changes the status of a live run, logs it and notifies those who wait on it. `files` are those that a tool writes.
 */
export function setStatus(store: Store, run: AgentRun, status: Status, files?: readonly string[]): void {
  store.write(() => {
    const before = findLiveRun(store, run);
    const agent = changeStatus(store, run, {
      ...status,
      detail: status.detail && truncateText(status.detail, maxStoredDetailLength),
    });
    if (!before || !agent) return;
    settlePrompt(store, agent, status);
    const eventId = logStatus(store, agent, status, { files });
    if (agent.readyAt && !before.readyAt) recordLifecycleEvent(store, agent, 'ready', agent.spawner ?? 'user');
    if (status.context === 'launch_blocked')
      recordLifecycleEvent(store, agent, 'launch_blocked', 'hcom', { reason: status.detail });
    if (status.value === 'listening') reportUnanswered(store, agent, 'went idle', eventId);
    if (status.context === usageLimitContext && before.status.context !== usageLimitContext)
      reportUsageLimit(store, agent);
  });
}

/** Appends a status event without changing the agent's record, for example for its subagent's tool call. */
export function logStatus(store: Store, agent: Agent, status: Status, extras: object = {}): number {
  const detail = status.detail && truncateText(status.detail, maxLoggedDetailLength);
  return appendEvent(store, 'status', agent.name, { status: status.value, context: status.context, detail, ...extras });
}
