import { formatAge } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import {
  type Delivery,
  listOverdueDeliveries,
  listUnreportedDeliveries,
  summarizeUnreadByRecipient,
} from '../../store/deliveries.ts';
import { markExpired, markHoldReported, unwatchRequest } from '../../store/delivery-transitions.ts';
import { listOpenRequests } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import { recordLifecycleEvent } from '../agents/lifecycle-events.ts';
import { getDisplayName } from '../agents/names.ts';
import { type DeliveryBlocker, getDeliveryBlocker } from './delivery-blocker.ts';
import { enqueueNotice } from './enqueue.ts';

/** Multiplies `hold_notice` for a busy agent, because a long build is not a stall. */
const busyDelayFactor = 20;
const maxListedItems = 5;
/** Keeps one transaction to a few tens of milliseconds. */
const deliveriesPerBatch = 500;
/** A time further in the future than this was recorded before the clock stepped back. */
const clockSkewMs = 1000;

/** Notifies the sender of each watched request, once, that `agent` has read it and not answered. */
export function reportUnanswered(
  store: Store,
  agent: Agent,
  transition: 'went idle' | 'stopped',
  eventId: number,
): void {
  for (const { messageId, sender, state, isWatched } of listOpenRequests(store, agent.name)) {
    if (!isWatched || state !== 'delivered') continue;
    unwatchRequest(store, { messageId, recipient: agent.name });
    const label = `[sub:reqwatch-${messageId}-${agent.name}] #${eventId}`;
    enqueueNotice(
      store,
      sender,
      `${label} ${agent.name} ${transition} without responding to your request #${messageId}`,
    );
  }
}

/** Notifies the senders of requests that `agent` has read. `reportHeldMessages` covers unread messages. */
export function reportUsageLimit(store: Store, agent: Agent): void {
  const deliveredRequests = listOpenRequests(store, agent.name).filter(({ state }) => state === 'delivered');
  notifySenders(
    store,
    deliveredRequests,
    (ids) => `${getDisplayName(agent)} has hit its usage limit, and has not answered ${ids}.`,
  );
}

/** Expires one batch of overdue deliveries, and notifies their senders. Returns false if none was overdue. */
export function expireMessages(store: Store): boolean {
  if (listOverdueDeliveries(store, 1).length === 0) return false;
  store.write(() => {
    const overdue = listOverdueDeliveries(store, deliveriesPerBatch);
    for (const delivery of overdue) markExpired(store, delivery);
    // Messages with the same recipients share a notice, and a broadcast causes one notice and not one per recipient.
    const recipientsById = groupBy(overdue, ({ messageId }) => messageId);
    const formatRecipients = ({ messageId }: Delivery): string =>
      formatList((recipientsById.get(messageId) ?? []).map(({ recipient }) => recipient));
    const firstDeliveries = [...recipientsById.values()].flatMap((deliveries) => deliveries.slice(0, 1));
    for (const [recipients, deliveries] of groupBy(firstDeliveries, formatRecipients))
      notifySenders(store, deliveries, (ids) => `Your mail ${ids} expired before ${recipients} read it.`);
  });
  return true;
}

/** Notifies senders and the user, once per message, of messages held for longer than `noticeDelayMs`. */
export function reportHeldMessages(store: Store, noticeDelayMs: number, now = Date.now()): void {
  for (const [name, { waitingSince }] of summarizeUnreadByRecipient(store)) {
    const agent = findAgent(store, name);
    // A reachable device reports its own held messages.
    if (!agent || waitingSince === null || agent.device?.isReachable) continue;
    const blocker = getDeliveryBlocker(agent);
    const delayMs = getNoticeDelay(blocker, noticeDelayMs);
    const isOverdue = (time: number): boolean => time <= now - delayMs || time > now + clockSkewMs;
    if (!isOverdue(waitingSince) || (restartsDelay(agent, blocker) && !isOverdue(agent.statusAt))) continue;
    // A script decides for itself when to read its messages, so only a sender that expects an answer is notified.
    const onlyRequests = blocker.reason === 'not-listening';
    const held = listUnreportedDeliveries(store, name, onlyRequests, deliveriesPerBatch).filter(({ sentAt }) =>
      isOverdue(sentAt),
    );
    if (held.length === 0) continue;
    store.write(() => {
      for (const delivery of held) markHoldReported(store, delivery);
      const explanation = `has been held for ${formatAge(now - waitingSince)}: ${blocker.explanation}.`;
      notifySenders(
        store,
        held,
        (ids) => `Your mail ${ids} to ${getDisplayName(agent)} ${explanation} Do not send it again.`,
      );
      const isFirstReport = held.some(({ sentAt }) => sentAt === waitingSince);
      if ((blocker.needsUser || blocker.reason === 'waking') && isFirstReport)
        recordLifecycleEvent(store, agent, 'mail_held', 'hcom', { reason: blocker.explanation });
    });
  }
}

function getNoticeDelay({ reason }: DeliveryBlocker, defaultMs: number): number {
  if (reason === 'usage-limit') return 0;
  return reason === 'busy' ? defaultMs * busyDelayFactor : defaultMs;
}

/**
 * Whether the delay counts from the latest status change: time spent behind a long tool call is not due to the current
 * blocker. A turn that only the screen showed does not count, because each wake causes one when the hooks are broken.
 */
function restartsDelay({ status, deliveryMode }: Agent, { reason }: DeliveryBlocker): boolean {
  return reason !== 'busy' && !(deliveryMode === 'hooks' && status.context === 'pty:recovered');
}

function notifySenders(store: Store, deliveries: readonly Delivery[], formatNotice: (ids: string) => string): void {
  for (const [sender, sent] of groupBy(deliveries, (delivery) => delivery.sender))
    enqueueNotice(store, sender, formatNotice(formatList(sent.map(({ messageId }) => `#${messageId}`))));
}

function formatList(items: readonly string[]): string {
  const more = items.length > maxListedItems ? ` and ${items.length - maxListedItems} more` : '';
  return items.slice(0, maxListedItems).join(', ') + more;
}

/** `Map.groupBy` needs Node 21. */
function groupBy<Key>(deliveries: readonly Delivery[], getKey: (delivery: Delivery) => Key): Map<Key, Delivery[]> {
  const groups = new Map<Key, Delivery[]>();
  for (const delivery of deliveries) {
    const key = getKey(delivery);
    groups.get(key)?.push(delivery) ?? groups.set(key, [delivery]);
  }
  return groups;
}
