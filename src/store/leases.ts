import type { ProcessId } from '../lib/process/process-table.ts';
import type { Store } from './store.ts';

/** A reader's exclusive lock on some unread messages of one recipient. `pid` and `start` identify the reader. */
export interface Lease extends ProcessId {
  readonly id: number;
  readonly recipient: string;
  readonly messageIds: readonly number[];
  /** After this time other readers may take the messages. */
  readonly expiresAt: number;
}

/** SQL condition on a row of `deliveries`: an unexpired lease lists it. Its parameter is the current time. */
export const isLeasedSql = `EXISTS (SELECT 1 FROM leases, json_each(leases.messageIds) AS leased
  WHERE leases.recipient = deliveries.recipient AND leased.value = deliveries.messageId AND leases.expiresAt > ?)`;

/** All leases, or those of one recipient. Expired ones are included. */
export function listLeases(store: Store, recipient?: string): Lease[] {
  const sql = 'SELECT * FROM leases WHERE recipient = coalesce(?, recipient)';
  const rows = store.all<Omit<Lease, 'messageIds'> & { messageIds: string }>(sql, recipient ?? null);
  return rows.map((row) => ({ ...row, messageIds: JSON.parse(row.messageIds) }));
}
