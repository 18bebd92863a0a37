import { withdrawDelivery } from './delivery-transitions.ts';
import type { Store } from './store.ts';

/** The content of the latest notice on a topic. */
export interface Digest {
  /** The newest lines. */
  readonly lines: readonly string[];
  /** The total number of lines, including those no longer in `lines`. */
  readonly total: number;
  readonly wakes: boolean;
}

/** Withdraws and returns the latest notice on `topic`, unless it has been read or is being read. */
export function withdrawDigest(store: Store, recipient: string, topic: string): Digest | undefined {
  const sql = 'SELECT messageId, total, lines FROM digests WHERE recipient = ? AND topic = ?';
  const last = store.get<{ messageId: number; total: number; lines: string }>(sql, recipient, topic);
  if (!last) return undefined;
  const wakes = withdrawDelivery(store, { messageId: last.messageId, recipient });
  return wakes === undefined ? undefined : { lines: JSON.parse(last.lines), total: last.total, wakes };
}

export function saveDigest(store: Store, recipient: string, topic: string, messageId: number, digest: Digest): void {
  const sql = 'REPLACE INTO digests (recipient, topic, messageId, total, lines) VALUES (?, ?, ?, ?, ?)';
  store.run(sql, recipient, topic, messageId, digest.total, JSON.stringify(digest.lines));
}
