import { type EventRow, type LogEvent, parseEvent } from './events.ts';
import type { Message, MessageData } from './messages.ts';
import type { SqlValue, Store } from './store.ts';

export interface MessageFilter {
  /** A case-insensitive substring of the text, the sender or the thread. */
  readonly text?: string;
  /** The base name of the sender or of a recipient. */
  readonly agent?: string;
  /** A thread's name, or a message id, which matches that message and all replies under it. */
  readonly thread?: string | number;
}

export const maxEventId = Number.MAX_SAFE_INTEGER;

export type PageDirection = keyof typeof directionClauses;

const directionClauses = { back: 'id <= ? ORDER BY id DESC', forth: 'id > ? ORDER BY id' } as const;

/** Up to `limit` matches, nearest to `id` first: `id` and older ones for `back`, newer ones for `forth`. */
export function listMessagesFrom(
  store: Store,
  filter: MessageFilter,
  id: number,
  direction: PageDirection,
  limit: number,
): Message[] {
  const text = filter.text?.toLowerCase() ?? '';
  const { agent, thread } = filter;
  const conditions: [sql: string, ...values: SqlValue[]][] = [["type = 'message'"]];
  // Matching the raw JSON first avoids parsing nearly every row.
  for (const part of [text, agent]) if (part) conditions.push(['data LIKE ?', toPrefilterPattern(part)]);
  if (typeof thread === 'string') conditions.push(["data ->> 'thread' = ?", thread]);
  if (typeof thread === 'number')
    conditions.push(['id IN (SELECT value FROM json_each(?))', JSON.stringify(listReplyChainIds(store, thread))]);
  const sql = `SELECT * FROM events WHERE ${conditions.map(([condition]) => condition).join(' AND ')} AND ${directionClauses[direction]}`;
  const found: Message[] = [];
  for (const row of store.iterate<EventRow>(sql, ...conditions.flatMap(([, ...values]) => values), id)) {
    const message = parseEvent<MessageData>(row);
    const { from, delivered_to: recipients } = message.data;
    const hasText = [message.data.text, from, message.data.thread].some((part) => part?.toLowerCase().includes(text));
    if (hasText && (!agent || from === agent || recipients.includes(agent)) && found.push(message) >= limit) break;
  }
  return found;
}

/** Up to `limit` of an agent's events in `direction` from `id`, nearest first. */
export function listAgentEventsFrom(
  store: Store,
  name: string,
  id: number,
  direction: PageDirection,
  limit: number,
): LogEvent[] {
  const sql = `SELECT * FROM events WHERE instance = ? AND ${directionClauses[direction]} LIMIT ?`;
  return store.all<EventRow>(sql, name, id, limit).map(parseEvent);
}

export function findStatusEventBefore(store: Store, name: string, id: number): LogEvent | undefined {
  const sql = `SELECT * FROM events INDEXED BY events_by_instance
    WHERE instance = ? AND type = 'status' AND id < ? ORDER BY id DESC LIMIT 1`;
  const row = store.get<EventRow>(sql, name, id);
  return row && parseEvent(row);
}

/** Each sender's last request among the latest `limit` messages that name `@bigboss`. */
export function listLastRequestsToUser(store: Store, limit: number): Message[] {
  const sql = `SELECT max(id) AS id, timestamp, type, instance, data FROM (
      SELECT * FROM events INDEXED BY messages_to_person
      WHERE type = 'message' AND data ->> 'mentions' LIKE '%"bigboss"%' ORDER BY id DESC LIMIT ?)
    WHERE data ->> 'intent' = 'request' GROUP BY instance`;
  return store.all<EventRow>(sql, limit).map(parseEvent<MessageData>);
}

/** Whether the user has sent the agent a message or a prompt after event `sinceId`. */
export function hasUserResponded(store: Store, name: string, sinceId: number): boolean {
  const sql = `SELECT 1 FROM events INDEXED BY events_by_instance JOIN deliveries ON messageId = id AND recipient = ?
      WHERE instance = 'ext_bigboss' AND id > ?
    UNION ALL SELECT 1 FROM events INDEXED BY events_by_instance
      WHERE instance = ? AND id > ? AND data LIKE '%"context":"prompt"%' LIMIT 1`;
  return store.getColumn(sql, name, sinceId, name, sinceId).length > 0;
}

/** The ids of a message and of all the replies under it. */
function listReplyChainIds(store: Store, rootId: number): number[] {
  const sql = `WITH RECURSIVE chain(id) AS (
      SELECT CAST(? AS INTEGER)
      UNION SELECT events.id FROM chain CROSS JOIN events INDEXED BY messages_by_parent
        WHERE type = 'message' AND data ->> 'reply_to_local' = +chain.id)
    SELECT id FROM chain`;
  return store.getColumn(sql, rootId);
}

/** A LIKE pattern that matches at least every JSON text containing `part`. LIKE is case-insensitive only for ASCII. */
function toPrefilterPattern(part: string): string {
  const isCased = (character: string): boolean => character.toLowerCase() !== character.toUpperCase();
  const inJson = JSON.stringify(part).slice(1, -1);
  return `%${inJson.replace(/[^ -~]/gu, (character) => (isCased(character) ? '_' : character))}%`;
}
