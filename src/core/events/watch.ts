import { findAgent } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import type { EventQuery } from '../../store/event-filter.ts';
import { getLastEventIdBefore } from '../../store/event-search.ts';
import { getLastEventId, type LogEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { type WaitOptions, waitForCondition } from '../runtime/wait.ts';
import { findEvents } from './search.ts';

/** Recent events also match, because a script starts its wait after the command that triggers the event. */
const lookBackMs = 10_000;
const maxEventsPerPoll = 1000;
export const maxRecentEvents = 100;

/** Reads the events that match `query` as they are appended. */
export class EventWatcher {
  /** The id of the last event before the watcher was created. */
  readonly startId: number;
  readonly #runtime: RuntimeContext;
  readonly #query: EventQuery;
  #cursorId: number;

  constructor(runtime: RuntimeContext, query: EventQuery, afterId = Number.POSITIVE_INFINITY) {
    this.#runtime = runtime;
    this.#query = query;
    this.startId = Math.min(afterId, getLastEventId(runtime.store));
    this.#cursorId = this.startId;
  }

  /** Whether the log has events, matching or not, that `readNew` has not searched. */
  get isBehind(): boolean {
    return this.#cursorId < getLastEventId(this.#runtime.store);
  }

  /** Reads the latest matches from the `lookBackMs` before `startId`, oldest first. */
  async readRecent(limit: number): Promise<LogEvent[]> {
    const afterId = getLastEventIdBefore(this.#runtime.store, Date.now() - lookBackMs);
    const range = { afterId, upToId: this.startId, limit, from: 'newest' } as const;
    const events = await findEvents(this.#runtime, this.#query, range);
    return events.reverse().filter((event) => !this.#query.status || !isOutdatedIdleEvent(this.#runtime.store, event));
  }

  /** Reads the matches since the previous call, oldest first. Returns undefined if there are none. */
  async readNew(limit = maxEventsPerPoll, maxIdCount = Number.POSITIVE_INFINITY): Promise<LogEvent[] | undefined> {
    const upToId = Math.min(getLastEventId(this.#runtime.store), this.#cursorId + maxIdCount);
    if (upToId === this.#cursorId) return undefined;
    const events = await findEvents(this.#runtime, this.#query, {
      afterId: this.#cursorId,
      upToId,
      limit,
      from: 'oldest',
    });
    this.#cursorId = events[limit - 1]?.id ?? upToId;
    return events.length > 0 ? events : undefined;
  }
}

/** Whether `event` is the end of an earlier turn: its agent is working again, or has a message that will wake it. */
function isOutdatedIdleEvent(store: Store, { instance, data }: LogEvent): boolean {
  const agent = data.status === 'listening' ? findAgent(store, instance) : undefined;
  if (!agent || agent.stoppedAt || agent.deliveryMode === 'pull') return false;
  return agent.status.value !== 'listening' || findFirstUnreadId(store, agent.name, { wakingOnly: true }) !== undefined;
}

/** Returns the newest match within `lookBackMs`, or else waits for the next one. Returns undefined on timeout. */
export async function waitForEvent(
  runtime: RuntimeContext,
  query: EventQuery,
  waitOptions: WaitOptions,
): Promise<LogEvent | undefined> {
  const watcher = new EventWatcher(runtime, query);
  const recent = (await watcher.readRecent(query.status ? maxRecentEvents : 1)).at(-1);
  return recent ?? (await waitForCondition(runtime, () => watcher.readNew(1), waitOptions))?.[0];
}
