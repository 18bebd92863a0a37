// Every statement that changes a delivery or a lease. Each checks the state, so a late or repeated call is safe.
//
//   queued ── lease completed, or receipt from its device ──▶ delivered
//     │ ▲──── the CLI dropped the prompt that carried it ──────┘
//     └────── ttl passed while no lease lists it ───────────▶ expired
//
// Being answered is separate from the state: `answerId` is set once.

import type { Delivery } from './deliveries.ts';
import { isOpenRequestSql } from './deliveries.ts';
import { isLeasedSql, type Lease } from './leases.ts';
import type { Store } from './store.ts';

export interface NewDeliveries {
  readonly messageId: number;
  readonly recipients: readonly string[];
  readonly sender: string;
  readonly expiresAt?: number;
  readonly wakes: boolean;
  readonly isRequest: boolean;
  /** Whether the sender is notified when a recipient goes idle or stops without answering. */
  readonly isWatched: boolean;
}

type DeliveryKey = Pick<Delivery, 'messageId' | 'recipient'>;

export function queueDeliveries(store: Store, batch: NewDeliveries): void {
  store.run(
    `INSERT INTO deliveries (messageId, recipient, sender, sentAt, expiresAt, wakes, isRequest, isWatched)
     SELECT ?, value, ?, ?, ?, ?, ?, ? FROM json_each(?)`,
    batch.messageId,
    batch.sender,
    Date.now(),
    batch.expiresAt ?? null,
    Number(batch.wakes),
    Number(batch.isRequest),
    Number(batch.isWatched),
    JSON.stringify(batch.recipients),
  );
}

/** Returns the lease's id. */
export function createLease(store: Store, { recipient, pid, start, messageIds, expiresAt }: Omit<Lease, 'id'>): number {
  const idsJson = JSON.stringify(messageIds);
  // An answer that was written under an earlier lease, which failed or timed out, was not written after a delivery.
  store.run(
    `UPDATE deliveries INDEXED BY pending_answers SET pendingAnswerId = NULL
     WHERE pendingAnswerId IS NOT NULL AND recipient = ? AND messageId IN (SELECT value FROM json_each(?))`,
    recipient,
    idsJson,
  );
  const sql = 'INSERT INTO leases (recipient, pid, start, messageIds, expiresAt) VALUES (?, ?, ?, ?, ?)';
  return Number(store.run(sql, recipient, pid, start, idsJson, expiresAt).lastInsertRowid);
}

/** Marks the lease's messages delivered, also after its timeout: the reader has printed them. */
export function completeLease(store: Store, leaseId: number): void {
  const sql = 'DELETE FROM leases WHERE id = ? RETURNING recipient, messageIds';
  const lease = store.get<{ recipient: string; messageIds: string }>(sql, leaseId);
  if (!lease) return;
  for (const messageId of JSON.parse(lease.messageIds)) markDelivered(store, { messageId, recipient: lease.recipient });
}

/** Leaves the lease's messages unread. */
export function releaseLease(store: Store, leaseId: number): void {
  store.run('DELETE FROM leases WHERE id = ?', leaseId);
}

/** Evidence of a delivery overrides an expiry that was recorded before the evidence arrived. */
export function markDelivered(store: Store, delivery: DeliveryKey): void {
  const changes =
    "state = 'delivered', deliveredAt = ?, answerId = coalesce(answerId, pendingAnswerId), pendingAnswerId = NULL";
  updateDelivery(store, delivery, changes, "state <> 'delivered'", Date.now());
}

/** A message that its recipient has answered was evidently read, and stays delivered. */
export function markUnread(store: Store, delivery: DeliveryKey): void {
  updateDelivery(store, delivery, "state = 'queued', deliveredAt = NULL", "state = 'delivered' AND answerId IS NULL");
}

export function markExpired(store: Store, delivery: DeliveryKey): void {
  updateDelivery(store, delivery, "state = 'expired', isRequest = 0, pendingAnswerId = NULL", "state = 'queued'");
}

/** Deletes a delivery that is unread and not leased. Returns whether it would have woken its recipient, if deleted. */
export function withdrawDelivery(store: Store, { messageId, recipient }: DeliveryKey): boolean | undefined {
  const [wakes] = store.getColumn<number>(
    `DELETE FROM deliveries WHERE messageId = ? AND recipient = ? AND state = 'queued' AND NOT ${isLeasedSql}
     RETURNING wakes`,
    messageId,
    recipient,
    Date.now(),
  );
  return wakes === undefined ? undefined : wakes === 1;
}

export function markHoldReported(store: Store, delivery: DeliveryKey): void {
  updateDelivery(store, delivery, 'isHoldReported = 1', "state = 'queued'");
}

/** Keeps a plain message open, as a request is, until its recipient has answered it. */
export function treatAsRequest(store: Store, delivery: DeliveryKey): void {
  updateDelivery(store, delivery, 'isRequest = 1', "state <> 'expired'");
}

/** Records a reply that names its request. Only the first one counts. */
export function markAnswered(store: Store, delivery: DeliveryKey, answerId: number): void {
  updateDelivery(store, delivery, 'answerId = ?', 'answerId IS NULL', answerId);
}

/**
 * Records a message that names no request as the answer to those from `requesters` that `recipient` has read, and
 * unwatches the others. A reader can answer before its lease completes: that answer is pending until the lease does.
 */
export function answerReadRequests(
  store: Store,
  requesters: readonly string[],
  recipient: string,
  answerId: number,
): void {
  store.run(
    `UPDATE deliveries INDEXED BY open_requests
     SET isWatched = 0, answerId = iif(state = 'delivered', ?, NULL),
       pendingAnswerId = coalesce(pendingAnswerId, iif(state = 'queued' AND ${isLeasedSql}, ?, NULL))
     WHERE recipient = ? AND sender IN (SELECT value FROM json_each(?)) AND ${isOpenRequestSql}`,
    answerId,
    Date.now(),
    answerId,
    recipient,
    JSON.stringify(requesters),
  );
}

/** Returns false if the request was not being watched. */
export function unwatchRequest(store: Store, delivery: DeliveryKey): boolean {
  return updateDelivery(store, delivery, 'isWatched = 0', 'isWatched');
}

/** `device` has stored the message, and now handles its expiry and watches for its answer. */
export function markTransferred(store: Store, messageId: number, device: string): void {
  const sql = "UPDATE deliveries SET expiresAt = NULL, isWatched = 0 WHERE messageId = ? AND recipient GLOB '*:' || ?";
  store.run(sql, messageId, device);
}

/** Moves an agent's received, sent and leased deliveries to its new name. */
export function renameDeliveryParty(store: Store, oldName: string, newName: string): void {
  // Where both names received a message, the renamed agent's own row says whether it has read it.
  store.run('UPDATE OR REPLACE deliveries SET recipient = ? WHERE recipient = ?', newName, oldName);
  store.run('UPDATE deliveries SET sender = ? WHERE sender = ?', newName, oldName);
  store.run('UPDATE leases SET recipient = ? WHERE recipient = ?', newName, oldName);
}

export function deleteAllDeliveries(store: Store): void {
  store.run('DELETE FROM deliveries');
  store.run('DELETE FROM leases');
}

/** `values` are the parameters of `changes`. Returns false if the row did not meet `precondition`. */
function updateDelivery(
  store: Store,
  { messageId, recipient }: DeliveryKey,
  changes: string,
  precondition: string,
  ...values: number[]
): boolean {
  const sql = `UPDATE deliveries SET ${changes} WHERE messageId = ? AND recipient = ? AND ${precondition}`;
  return store.run(sql, ...values, messageId, recipient).changes > 0;
}
