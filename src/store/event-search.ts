import { buildFilterClauses, type Clause, type EventFilter, joinClauses } from './event-filter.ts';
import { type EventRow, formatTimestamp, type LogEvent, parseEvent } from './events.ts';
import type { Store } from './store.ts';

/** A range of event ids, the maximum number of matches, and the end of the range to start from. */
export interface EventRange {
  readonly afterId: number;
  readonly upToId: number;
  readonly limit: number;
  readonly from: 'oldest' | 'newest';
}

export const fullIdRange = { afterId: 0, upToId: Number.MAX_SAFE_INTEGER } as const;

/** The last `limit` matches with an id above `afterId`, oldest first. */
export function searchEvents(store: Store, filter: EventFilter, limit: number, afterId = 0): LogEvent[] {
  return listEventsInRange(store, filter, { ...fullIdRange, afterId, limit, from: 'newest' }).reverse();
}

/** The last `count` events, oldest first. Parsed as one JSON text, since better-sqlite3 builds row objects slowly. */
export function listLatestEvents(store: Store, count: number): LogEvent[] {
  const sql = `SELECT concat('{"id":', id, ',"timestamp":"', timestamp, '","type":', json_quote(type),
    ',"instance":', json_quote(instance), ',"data":', data, '}') FROM events ORDER BY id DESC LIMIT ?`;
  return JSON.parse(`[${store.getColumn<string>(sql, count).reverse().join()}]`) as LogEvent[];
}

/** Ordered by id, starting at the end that `range.from` names. */
export function listEventsInRange(store: Store, filter: EventFilter, range: EventRange): LogEvent[] {
  const [condition, ...values] = buildRangeCondition(filter, range);
  const sql = `SELECT * FROM events WHERE ${condition} ORDER BY ${getOrderBy(range)} LIMIT ?`;
  return store.all<EventRow>(sql, ...values, range.limit).map(parseEvent);
}

export function buildRangeCondition(filter: EventFilter, { afterId, upToId }: EventRange): Clause {
  return joinClauses([['id > ? AND id <= ?', afterId, upToId], ...buildFilterClauses(filter)], 'AND');
}

export function getOrderBy({ from }: EventRange): string {
  return from === 'oldest' ? 'id' : 'id DESC';
}

export function getFirstEventId(store: Store): number {
  return store.getColumn<number | null>('SELECT min(id) FROM events')[0] ?? 1;
}

/** The id of the last event with a timestamp before `time`, or 0. */
export function getLastEventIdBefore(store: Store, time: number): number {
  const sql = 'SELECT id FROM events WHERE timestamp < ? ORDER BY id DESC LIMIT 1';
  return store.getColumn<number>(sql, formatTimestamp(time))[0] ?? 0;
}

/** The `life` events of one launch batch, oldest first. */
export function listBatchEvents(store: Store, batchId: string): LogEvent[] {
  const sql = "SELECT * FROM events WHERE type = 'life' AND data ->> 'batch_id' = ? ORDER BY id";
  return store.all<EventRow>(sql, batchId).map(parseEvent);
}
