import type { Delivery } from './deliveries.ts';
import { markTransferred } from './delivery-transitions.ts';
import { type EventRow, type LogEvent, parseEvent } from './events.ts';
import { isLeasedSql } from './leases.ts';
import type { Message, MessageData } from './messages.ts';
import type { Store } from './store.ts';

/** Identifies a message across devices. `timestamp` is included because a new database reuses ids. */
export interface MessageOrigin {
  readonly device: string;
  readonly id: number;
  readonly timestamp: string;
}

/** The local delivery state of another device's message, not yet reported to that device. */
interface PendingReceipt extends MessageOrigin {
  readonly serial: number;
  readonly recipient: string;
  readonly state: 'delivered' | 'expired';
}

/** The names of the reachable devices that have unsent messages or receipts. */
export function listDevicesWithBacklog(store: Store): string[] {
  return store.getColumn<string>(
    `SELECT name FROM relay_devices WHERE isReachable AND
     (EXISTS (SELECT 1 FROM relay_outbox WHERE device = name) OR EXISTS (SELECT 1 FROM relay_receipts WHERE device = name))`,
  );
}

/** Oldest first. Rows are read lazily. */
export function* iterateOutgoingMessages(store: Store, device: string): Generator<Message> {
  const sql = 'SELECT events.* FROM relay_outbox JOIN events ON id = messageId WHERE device = ? ORDER BY messageId';
  for (const row of store.iterate<EventRow>(sql, device)) yield parseEvent<MessageData>(row);
}

export function countOutgoing(store: Store, device: string): number {
  return store.getColumn<number>('SELECT count(*) FROM relay_outbox WHERE device = ?', device)[0] ?? 0;
}

export function isOutgoing(store: Store, messageId: number): boolean {
  const sql = 'SELECT 1 FROM relay_outbox WHERE device IN (SELECT name FROM relay_devices) AND messageId = ?';
  return store.getColumn(sql, messageId).length > 0;
}

/** A message's deliveries to agents on `device` that are still queued, which excludes expired ones. */
export function listQueuedDeliveries(
  store: Store,
  messageId: number,
  device: string,
): (Delivery & { readonly wakes: 0 | 1 })[] {
  const sql = "SELECT * FROM deliveries WHERE messageId = ? AND state = 'queued' AND recipient GLOB '*:' || ?";
  return store.all(sql, messageId, device);
}

/** Records that `device` has stored the message, and now handles its expiry and watches for its answer. */
export function markRelayed(store: Store, device: string, messageId: number): void {
  store.run('DELETE FROM relay_outbox WHERE device = ? AND messageId = ?', device, messageId);
  markTransferred(store, messageId, device);
}

export function saveOrigin(store: Store, messageId: number, { device, id, timestamp }: MessageOrigin): void {
  store.run('INSERT INTO relay_origins VALUES (?, ?, ?, ?)', messageId, device, id, timestamp);
}

export function findMessageOrigin(store: Store, messageId: number): MessageOrigin | undefined {
  return store.get<MessageOrigin>('SELECT device, id, timestamp FROM relay_origins WHERE messageId = ?', messageId);
}

/** The local id of a message from another device. Without `timestamp`, uses the latest message with that `id`. */
export function findLocalMessageId(store: Store, device: string, id: number, timestamp?: string): number | undefined {
  const sql = `SELECT max(messageId) FROM relay_origins WHERE device = ? AND id = ? AND timestamp = coalesce(?, timestamp)`;
  return store.getColumn<number | null>(sql, device, id, timestamp ?? null)[0] ?? undefined;
}

/** The requests from `device` that this message answers, or will when the lease that lists them completes. */
export function listAnsweredRequests(store: Store, answerId: number, device: string): MessageOrigin[] {
  const sql = `SELECT device, id, timestamp FROM relay_origins WHERE device || '' = ? AND messageId IN (
    SELECT messageId FROM deliveries INDEXED BY deliveries_by_answer WHERE answerId = ? UNION ALL
    SELECT messageId FROM deliveries INDEXED BY pending_answers WHERE pendingAnswerId = ? AND ${isLeasedSql})`;
  return store.all<MessageOrigin>(sql, device, answerId, answerId, Date.now());
}

export function listPendingReceipts(store: Store, device: string, limit: number): PendingReceipt[] {
  return store.all<PendingReceipt>(
    'SELECT * FROM relay_receipts WHERE device = ? ORDER BY serial LIMIT ?',
    device,
    limit,
  );
}

export function enqueueRejectionReceipt(
  store: Store,
  { device, id, timestamp }: MessageOrigin,
  recipient: string,
): void {
  const sql = "INSERT INTO relay_receipts (device, id, timestamp, recipient, state) VALUES (?, ?, ?, ?, 'expired')";
  store.run(sql, device, id, timestamp, recipient);
}

export function deletePendingReceipts(store: Store, device: string, upToSerial: number): void {
  store.run('DELETE FROM relay_receipts WHERE device = ? AND serial <= ?', device, upToSerial);
}

/**
 * The last `limit` events of `type` for local agents, newest first. `idRange` excludes its start and includes its end.
 */
export function listLocalEventsInRange(
  store: Store,
  type: string,
  idRange: readonly [number, number],
  limit: number,
): LogEvent[] {
  const sql = `SELECT * FROM events WHERE type = ? AND id > ? AND id <= ? AND NOT instr(instance, ':')
    ORDER BY id DESC LIMIT ?`;
  return store.all<EventRow>(sql, type, ...idRange, limit).map(parseEvent);
}
