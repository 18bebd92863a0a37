import { takePage } from '../lib/text/page.ts';
import type { Store } from './store.ts';

export type EventData = Readonly<Record<string, unknown>>;

export interface LogEvent<Data = EventData> {
  readonly id: number;
  /** UTC: `2027-01-02T13:10:32.717000+00:00`. */
  readonly timestamp: string;
  readonly type: string;
  /** A base name, `ext_NAME` for an external sender, or `sys_[…]` for hcom itself. */
  readonly instance: string;
  readonly data: Data;
}

export type EventRow = LogEvent<string>;

const maxPageCharacters = 500_000;

export function formatTimestamp(milliseconds: number): string {
  return `${new Date(milliseconds).toISOString().slice(0, -1)}000+00:00`;
}

export function appendEvent(store: Store, type: string, instance: string, data: object): number {
  const sql = 'INSERT INTO events (timestamp, type, instance, data) VALUES (?, ?, ?, ?)';
  const append = (): number =>
    Number(store.run(sql, formatTimestamp(Date.now()), type, instance, JSON.stringify(data)).lastInsertRowid);
  return store.write(append);
}

export function getLastEventId(store: Store): number {
  return store.getColumn<number | null>('SELECT max(id) FROM events')[0] ?? 0;
}

/** Up to `limit` events from the range, oldest first. It stops early at `maxPageCharacters`, to bound memory. */
export function readEventPage(store: Store, afterId: number, upToId: number, limit: number): LogEvent[] {
  const sql = 'SELECT * FROM events WHERE id > ? AND id <= ? ORDER BY id LIMIT ?';
  const rows = store.iterate<EventRow>(sql, afterId, upToId, limit);
  const limits = { maxItems: limit, maxCharacters: maxPageCharacters };
  return takePage(rows, (row) => row.data.length, limits).items.map(parseEvent);
}

export function parseEvent<Data = EventData>(row: EventRow): LogEvent<Data> {
  return { ...row, data: JSON.parse(row.data) as Data };
}
