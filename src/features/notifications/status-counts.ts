import type { AgentOverview } from '../../core/lifecycle/overview.ts';
import type { Agent, StatusValue } from '../../store/agent-record.ts';

export type DisplayState = 'starting' | 'idle' | 'working' | 'blocked';

/** The number of agents in each state, and the number of `held` messages. */
export type StatusCounts = Readonly<Record<'working' | 'idle' | 'blocked' | 'held', number>>;

const displayStates: Readonly<Record<StatusValue, DisplayState>> = {
  launching: 'starting',
  listening: 'idle',
  inactive: 'idle',
  active: 'working',
  blocked: 'blocked',
};

/** Maps an agent's status to the coarser state shown in labels. */
export function getDisplayState({ status, isPaused }: Agent): DisplayState {
  return isPaused ? 'blocked' : displayStates[status.value];
}

/** A starting agent counts as working. An agent on an unreachable device is not counted in any state. */
export function countStatuses(overviews: readonly AgentOverview[]): StatusCounts {
  const counts = { working: 0, idle: 0, blocked: 0, held: 0 };
  for (const { agent, blocker: deliveryBlocker, unreadCount } of overviews) {
    const state = getDisplayState(agent);
    const isUnreachable = agent.device?.isReachable === false;
    if (!isUnreachable) counts[state === 'starting' ? 'working' : state]++;
    if (deliveryBlocker && (deliveryBlocker.needsUser || isUnreachable)) counts.held += unreadCount;
  }
  return counts;
}

/** Converts `counts` to terminal options such as `hcom-idle`. */
export function toTerminalOptions(counts: StatusCounts): Record<string, string> {
  return Object.fromEntries(Object.entries(counts).map(([name, count]) => [`hcom-${name}`, String(count)]));
}
