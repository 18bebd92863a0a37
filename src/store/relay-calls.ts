import type { Store } from './store.ts';

/** A request for another device, queued for the daemon, which owns the connection. `request` and `result` are JSON. */
export interface RelayCallRow {
  readonly id: string;
  readonly device: string;
  readonly placedAt: number;
  readonly request: string;
  readonly isTaken: 0 | 1;
  readonly result: string | null;
}

type CallKey = Pick<RelayCallRow, 'id' | 'device'>;

/** Idempotent, so a retried command reuses its existing call. */
export function enqueueRelayCall(store: Store, { id, device }: CallKey, request: object): void {
  const sql = 'INSERT OR IGNORE INTO relay_calls (id, device, placedAt, request) VALUES (?, ?, ?, ?)';
  store.write(() => store.run(sql, id, device, Date.now(), JSON.stringify(request)));
}

export function findRelayCall(store: Store, { id, device }: CallKey): RelayCallRow | undefined {
  return store.get<RelayCallRow>('SELECT * FROM relay_calls WHERE id = ? AND device = ?', id, device);
}

export function takeRelayCalls(store: Store): RelayCallRow[] {
  if (store.getColumn('SELECT 1 FROM relay_calls WHERE NOT isTaken LIMIT 1').length === 0) return [];
  return store.write(() => store.all<RelayCallRow>('UPDATE relay_calls SET isTaken = 1 WHERE NOT isTaken RETURNING *'));
}

export function finishRelayCall(store: Store, { id, device }: CallKey, result: object): void {
  const sql = 'UPDATE relay_calls SET result = ? WHERE id = ? AND device = ?';
  store.write(() => store.run(sql, JSON.stringify(result), id, device));
}

export function deleteRelayCall(store: Store, { id, device }: CallKey): void {
  store.run('DELETE FROM relay_calls WHERE id = ? AND device = ?', id, device);
}

/** Deletes the calls that an earlier connection took, which will never be answered, and those before `placedBefore`. */
export function deleteStaleRelayCalls(store: Store, placedBefore: number): void {
  store.write(() => store.run('DELETE FROM relay_calls WHERE isTaken OR placedAt < ?', placedBefore));
}
