import { type Delivery, isOpenRequestSql } from './deliveries.ts';
import type { Store } from './store.ts';

/** The requests that `recipient` has yet to answer, read or not. */
export function listOpenRequests(store: Store, recipient: string): Delivery[] {
  const sql = `SELECT * FROM deliveries INDEXED BY open_requests WHERE recipient = ? AND ${isOpenRequestSql} ORDER BY messageId`;
  return store.all<Delivery>(sql, recipient);
}

/** The open requests whose senders are notified if they go unanswered. */
export function listWatchedRequests(store: Store): Delivery[] {
  return store.all<Delivery>(
    `SELECT * FROM deliveries INDEXED BY open_requests WHERE ${isOpenRequestSql} AND isWatched`,
  );
}
