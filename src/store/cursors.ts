import type { Store } from './store.ts';

/** The id of the last event that `reader` has processed. */
export function readCursor(store: Store, reader: string): number | undefined {
  return store.getColumn<number>('SELECT eventId FROM cursors WHERE reader = ?', reader)[0];
}

export function saveCursor(store: Store, reader: string, eventId: number): void {
  store.run('REPLACE INTO cursors VALUES (?, ?)', reader, eventId);
}
