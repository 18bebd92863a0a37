import { type AgentOverview, describeStatus, listAgentOverviews } from '../../core/lifecycle/overview.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import { getLastEventId } from '../../store/events.ts';
import { hasUserResponded, listLastRequestsToUser } from '../../store/history.ts';
import type { Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';

/** A condition that only the user can resolve, and the time when it began. */
export interface PendingUserAction {
  readonly reason: string;
  readonly since: number;
  /** True if an unanswered request to the user is the only reason that the agent is waiting. */
  readonly isQuestion?: boolean;
}

export interface OverviewWithPendingAction extends AgentOverview {
  readonly pendingAction?: PendingUserAction;
}

const recentUserMessageLimit = 1000;

/** Per agent: its last request, and the event id up to which it is unanswered (undefined once it is answered). */
const requestScanCache = new WeakMap<Store, Map<string, { requestId: number; openUpToId: number | undefined }>>();

/** Lists every live agent with its pending user action, if any. */
export function listOverviewsWithPendingActions(store: Store): OverviewWithPendingAction[] {
  const requests = listLastRequestsToUser(store, recentUserMessageLimit);
  const lastRequests = new Map(requests.map((request) => [request.instance, request]));
  return listAgentOverviews(store).map((overview) => ({
    ...overview,
    pendingAction: findPendingAction(store, overview, lastRequests.get(overview.agent.name)),
  }));
}

/** Selects the agents that have a pending action, longest wait first. */
export function selectWaitingAgents(
  agentOverviews: readonly OverviewWithPendingAction[],
): (OverviewWithPendingAction & { readonly pendingAction: PendingUserAction })[] {
  const waitingAgents = agentOverviews.flatMap(({ pendingAction, ...overview }) =>
    pendingAction ? [{ ...overview, pendingAction }] : [],
  );
  return waitingAgents.sort((one, other) => one.pendingAction.since - other.pendingAction.since);
}

function findPendingAction(
  store: Store,
  { agent, blocker: deliveryBlocker }: AgentOverview,
  request: Message | undefined,
): PendingUserAction | undefined {
  if (agent.device?.isReachable === false) return undefined;
  if (agent.status.value === 'blocked' || agent.isPaused)
    return { reason: describeStatus(agent), since: agent.statusAt };
  if (deliveryBlocker?.needsUser)
    return { reason: `mail held: ${deliveryBlocker.explanation}`, since: deliveryBlocker.since };
  if (!request || agent.status.value === 'active' || !isRequestOpen(store, request)) return undefined;
  return {
    reason: `asks you: ${toSingleLine(request.data.text, 200)}`,
    since: Date.parse(request.timestamp),
    isQuestion: true,
  };
}

/** Thousands of events can follow a request, so each call resumes scanning from `requestScanCache`. */
function isRequestOpen(store: Store, { id: requestId, instance: name }: Message): boolean {
  const requests = requestScanCache.get(store) ?? new Map();
  const cached = requests.get(name);
  const afterId = cached?.requestId === requestId ? cached.openUpToId : requestId;
  const lastId = getLastEventId(store);
  const isStillOpen = afterId !== undefined && !hasUserResponded(store, name, afterId);
  requestScanCache.set(store, requests.set(name, { requestId, openUpToId: isStillOpen ? lastId : undefined }));
  return isStillOpen;
}
