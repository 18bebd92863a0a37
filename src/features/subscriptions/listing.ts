import { join as joinWords } from 'shlex';
import type { Caller } from '../../core/agents/caller.ts';
import { toFilterFlag } from '../../core/events/format.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { unwatchRequest } from '../../store/delivery-transitions.ts';
import type { EventQuery } from '../../store/event-filter.ts';
import { runIdempotently } from '../../store/idempotency-keys.ts';
import { listWatchedRequests } from '../../store/requests.ts';
import { deleteSubscription, listActiveSubscriptions, type Subscription } from '../../store/subscriptions.ts';
import { leaveThread, listMemberships } from '../../store/threads.ts';
import { disablePreset, listAutomaticSubscriptions } from './automatic.ts';
import { assertCanModifySubscription, createSubscriptionId } from './subscribe.ts';

/** Any source of messages for `owner` that can be cancelled. */
export interface SubscriptionEntry extends Pick<Subscription, 'id' | 'owner' | 'via' | 'onHit'> {
  readonly mode: 'once' | 'continuous' | 'thread';
  readonly filter: string;
  cancel(): void;
}

/** Lists subscriptions, thread memberships and request watches, excluding those of stopped agents. */
export function listSubscriptionEntries(runtime: RuntimeContext): SubscriptionEntry[] {
  const { store } = runtime;
  const agents = listLiveAgents(store);
  const liveNames = new Set(agents.map(({ name }) => name));
  const stored = listActiveSubscriptions(store).map<SubscriptionEntry>(({ id, owner, via, onHit, isOnce, query }) => ({
    ...{ id, owner, via, onHit },
    mode: isOnce ? 'once' : 'continuous',
    filter: describeQuery(query),
    cancel: () => deleteSubscription(store, id),
  }));
  const automatic = agents.flatMap((agent) =>
    listAutomaticSubscriptions(runtime, agent).map<SubscriptionEntry>(({ id, owner, preset }) => ({
      ...{ id, owner, mode: 'continuous', filter: `auto_subscribe: ${preset}` },
      cancel: () => disablePreset(runtime, agent, preset),
    })),
  );
  const threads = listMemberships(store).map<SubscriptionEntry>((membership) => ({
    id: createSubscriptionId(membership),
    owner: membership.member,
    mode: 'thread',
    filter: `--thread ${membership.thread}`,
    cancel: () => leaveThread(store, membership),
  }));
  const watches = listWatchedRequests(store).map<SubscriptionEntry>(({ messageId, recipient, sender }) => ({
    id: `reqwatch-${messageId}-${recipient}`,
    owner: sender,
    mode: 'once',
    filter: `${recipient} leaves request #${messageId} unanswered`,
    cancel: () => unwatchRequest(store, { messageId, recipient }),
  }));
  return [...stored, ...[...automatic, ...threads, ...watches].filter(({ owner }) => liveNames.has(owner))];
}

/** Cancels an entry of any kind, and returns its full id. */
export function unsubscribe(runtime: RuntimeContext, caller: Caller, idOrSuffix: string, requestId?: string): string {
  return runIdempotently(runtime.store, requestId, () => {
    const entry = listSubscriptionEntries(runtime).find(({ id }) => id === idOrSuffix || id === `sub-${idOrSuffix}`);
    if (!entry) throw new HcomError(`there is no subscription ${idOrSuffix}. See: hcom events sub list`);
    assertCanModifySubscription(caller, entry);
    entry.cancel();
    return entry.id;
  });
}

/** Formats `query` as the equivalent command-line options. */
export function describeQuery(query: EventQuery): string {
  const parts = Object.entries(query).flatMap(([field, value]: [string, unknown]) => {
    if (field === 'sql') return [String(value)];
    return Array.isArray(value) ? value.map((item) => joinWords([toFilterFlag(field), item])) : [toFilterFlag(field)];
  });
  return parts.join(' ');
}
