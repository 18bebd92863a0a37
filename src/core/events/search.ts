import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import {
  canUseBlockSummaries,
  eventBlockSize,
  findBlocksWithoutMatches,
  getEventBlockIndex,
} from '../../store/block-summaries.ts';
import type { EventFilter, EventQuery } from '../../store/event-filter.ts';
import {
  buildRangeCondition,
  type EventRange,
  getFirstEventId,
  getOrderBy,
  listEventsInRange,
} from '../../store/event-search.ts';
import { type EventRow, getLastEventId, type LogEvent, parseEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import type { UserQuery } from '../../store/user-sql.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { queryUserRows } from './sql/run.ts';

const initialWindowSize = 5000;
const timeSliceMs = 1;

/** Finds the matches in `range`, in `range.from` order. Yields to the event loop every `timeSliceMs`. */
export async function findEvents(
  { store, paths }: RuntimeContext,
  query: EventQuery,
  range: EventRange,
): Promise<LogEvent[]> {
  if (query.sql !== undefined) return findEventsInFile(paths.database, query, range);
  const matches: LogEvent[] = [];
  let lastYieldAt = performance.now();
  for (const window of splitIntoWindows(store, range)) {
    for (const candidate of listCandidateRanges(store, query, window)) {
      for (const event of listEventsInRange(store, query, { ...candidate, limit: range.limit - matches.length }))
        matches.push(event);
      if (matches.length >= range.limit) return matches;
      await yieldIfDue();
    }
    await yieldIfDue();
  }
  return matches;

  async function yieldIfDue(): Promise<void> {
    if (performance.now() - lastYieldAt < timeSliceMs) return;
    await yieldToEventLoop();
    lastYieldAt = performance.now();
  }
}

/** Like `findEvents`, for the database at `path`. Without `query.sql`, it blocks the event loop until it finishes. */
export async function findEventsInFile(path: string, query: EventQuery, range: EventRange): Promise<LogEvent[]> {
  return (await queryUserRows<EventRow>(path, toUserQuery(query, range))).map(parseEvent);
}

export function toUserQuery(query: EventQuery, range: EventRange): UserQuery {
  const condition = buildRangeCondition(query, range);
  return { view: 'events_v', condition, expression: query.sql, order: getOrderBy(range), limit: range.limit };
}

/** Splits `range` into consecutive windows. A fast window means that an index applies, so the next one is larger. */
function* splitIntoWindows(store: Store, range: EventRange): Generator<EventRange> {
  let afterId = range.afterId > 0 ? range.afterId : getFirstEventId(store) - 1;
  let upToId = Math.min(range.upToId, getLastEventId(store));
  for (let length = initialWindowSize; afterId < upToId; ) {
    const startedAt = performance.now();
    if (range.from === 'oldest') {
      yield { ...range, afterId, upToId: Math.min(upToId, afterId + length) };
      afterId += length;
    } else {
      yield { ...range, afterId: Math.max(afterId, upToId - length), upToId };
      upToId -= length;
    }
    length = performance.now() - startedAt < timeSliceMs ? length * 4 : initialWindowSize;
  }
}

/** Lists the event blocks in `window` that may match, in search order, or all of `window` if summaries do not apply. */
function listCandidateRanges(store: Store, filter: EventFilter, window: EventRange): EventRange[] {
  const { afterId, upToId } = window;
  if (upToId - afterId < eventBlockSize || !canUseBlockSummaries(filter)) return [window];
  const [first, last] = [getEventBlockIndex(afterId + 1), getEventBlockIndex(upToId)];
  const nonMatchingBlocks = findBlocksWithoutMatches(store, filter, first, last);
  const candidates: EventRange[] = [];
  for (let block = first; block <= last; block++) {
    const idBeforeBlock = block * eventBlockSize - 1;
    if (nonMatchingBlocks.has(block)) continue;
    candidates.push({
      ...window,
      afterId: Math.max(afterId, idBeforeBlock),
      upToId: Math.min(upToId, idBeforeBlock + eventBlockSize),
    });
  }
  return window.from === 'oldest' ? candidates : candidates.reverse();
}
