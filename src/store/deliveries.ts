import { type EventRow, parseEvent } from './events.ts';
import { isLeasedSql } from './leases.ts';
import type { Message, MessageData } from './messages.ts';

import type { Store } from './store.ts';

/** The delivery state of one message for one recipient. */
export interface Delivery {
  readonly messageId: number;
  readonly recipient: string;
  /** The message's `instance`. */
  readonly sender: string;
  readonly state: 'queued' | 'delivered' | 'expired';
  readonly sentAt: number;
  readonly expiresAt: number | null;
  readonly deliveredAt: number | null;
  readonly isRequest: 0 | 1;
  readonly isWatched: 0 | 1;
  readonly answerId: number | null;
}

export interface UnreadSummary {
  readonly count: number;
  /** When the oldest unread message with `wakes` set was sent; null if there is none. */
  readonly waitingSince: number | null;
}

/** The condition of the `open_requests` index. */
export const isOpenRequestSql = 'isRequest = 1 AND answerId IS NULL';
const unreadCondition = "state = 'queued' AND (expiresAt IS NULL OR expiresAt > ?)";

/** Oldest first. Rows are read lazily. */
export function* iterateUnreadMessages(store: Store, recipient: string, afterId = 0): Generator<Message> {
  const sql = `SELECT events.* FROM deliveries INDEXED BY unread JOIN events ON id = messageId
    WHERE recipient = ? AND messageId > ? AND ${unreadCondition} ORDER BY messageId`;
  for (const row of store.iterate<EventRow>(sql, recipient, afterId, Date.now())) yield parseEvent<MessageData>(row);
}

/** The id of the oldest unread message. `wakingOnly` excludes acks and other messages without `wakes`. */
export function findFirstUnreadId(
  store: Store,
  recipient: string,
  { wakingOnly = false, afterId = 0 } = {},
): number | undefined {
  const sql = `SELECT messageId FROM deliveries INDEXED BY unread
    WHERE recipient = ? AND messageId > ? AND wakes >= ? AND ${unreadCondition} ORDER BY messageId LIMIT 1`;
  return store.getColumn<number>(sql, recipient, afterId, Number(wakingOnly), Date.now())[0];
}

export function summarizeUnreadByRecipient(store: Store): Map<string, UnreadSummary> {
  const rows = store.all<UnreadSummary & { recipient: string }>(
    `SELECT recipient, count, (SELECT sentAt FROM deliveries WHERE messageId = oldest LIMIT 1) AS waitingSince
     FROM (SELECT recipient, count(*) AS count, min(messageId) FILTER (WHERE wakes) AS oldest FROM deliveries INDEXED BY unread
           WHERE ${unreadCondition} GROUP BY recipient)`,
    Date.now(),
  );
  return new Map(rows.map((row) => [row.recipient, row]));
}

export function listDeliveries(store: Store, messageId: number): Delivery[] {
  return store.all<Delivery>('SELECT * FROM deliveries WHERE messageId = ?', messageId);
}

/** The first `limit` queued deliveries whose ttl has passed, except those that a reader is printing. */
export function listOverdueDeliveries(store: Store, limit: number): Delivery[] {
  const now = Date.now();
  return store.all<Delivery>(
    `SELECT * FROM deliveries INDEXED BY expiring WHERE state = 'queued' AND expiresAt <= ? AND NOT ${isLeasedSql} LIMIT ?`,
    now,
    now,
    limit,
  );
}

export function hasExpiringMessages(store: Store): boolean {
  const sql = "SELECT 1 FROM deliveries INDEXED BY expiring WHERE state = 'queued' AND expiresAt IS NOT NULL LIMIT 1";
  return store.getColumn(sql).length > 0;
}

/** Unread deliveries whose senders have not been notified that they are held, oldest first. */
export function listUnreportedDeliveries(
  store: Store,
  recipient: string,
  onlyRequests: boolean,
  limit: number,
): Delivery[] {
  return store.all<Delivery>(
    `SELECT * FROM deliveries INDEXED BY ${onlyRequests ? 'open_requests' : 'unread'}
     WHERE recipient = ? AND state = 'queued' AND wakes AND NOT isHoldReported ${onlyRequests ? `AND ${isOpenRequestSql}` : ''}
     ORDER BY messageId LIMIT ?`,
    recipient,
    limit,
  );
}
