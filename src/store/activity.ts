// The store cannot be written to while one of these iterators is open.
import { type EventRow, type LogEvent, parseEvent } from './events.ts';
import type { Store } from './store.ts';

/** The unary plus disables the index on `type`, whose three ranges SQLite would have to sort. */
const activityCondition = "+type IN ('status', 'life', 'hook')";

/** An agent's status, life and hook events after `afterId`, oldest first. */
export function* iterateActivity(store: Store, name: string, afterId: number): Generator<LogEvent> {
  const sql = `SELECT * FROM events WHERE instance = ? AND id > ? AND ${activityCondition} ORDER BY id`;
  for (const row of store.iterate<EventRow>(sql, name, afterId)) yield parseEvent(row);
}

/** The status, life and hook events of one agent, or of all if `name` is undefined, newest first. */
export function* iterateLatestActivity(
  store: Store,
  name: string | undefined,
  { onlyHookEvents }: { readonly onlyHookEvents: boolean },
): Generator<LogEvent> {
  const [agentCondition, ...values] = name === undefined ? ['1'] : ['instance = ?', name];
  const sql = `SELECT * FROM events WHERE ${agentCondition} AND ${onlyHookEvents ? "type = 'hook'" : activityCondition} ORDER BY id DESC`;
  for (const row of store.iterate<EventRow>(sql, ...values)) yield parseEvent(row);
}

/** Whether the latest status event of the agent `name` is a tool call of one of its built-in subagents. */
export function isLatestCallFromSubagent(store: Store, name: string): boolean {
  const sql = `SELECT data ->> 'subagent' IS NOT NULL FROM events INDEXED BY events_by_instance
    WHERE instance = ? AND type = 'status' ORDER BY id DESC LIMIT 1`;
  return store.getColumn<number>(sql, name)[0] === 1;
}
