import type { EventQuery } from '../../store/event-filter.ts';
import type { EventRange } from '../../store/event-search.ts';
import type { LogEvent } from '../../store/events.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { listArchives } from './archives.ts';
import { findEvents, findEventsInFile } from './search.ts';

/** Like `findEvents`, but also searches the archives. Event ids are never reused, so results merge by id. */
export async function findEventsIncludingArchives(
  runtime: RuntimeContext,
  query: EventQuery,
  range: EventRange,
): Promise<LogEvent[]> {
  const isAscending = range.from === 'oldest';
  let matches = await findEvents(runtime, query, range);
  for (const { database } of listArchives(runtime.paths)) {
    // Once `range.limit` matches are found, only events that sort before the last one can change the result.
    const lastId = matches[range.limit - 1]?.id;
    const remainingRange = lastId === undefined ? range : { ...range, [isAscending ? 'upToId' : 'afterId']: lastId };
    const merged = [...matches, ...(await findEventsInFile(database, query, remainingRange))];
    const distinct = [...new Map(merged.map((event) => [event.id, event])).values()];
    matches = distinct
      .sort((one, other) => (isAscending ? one.id - other.id : other.id - one.id))
      .slice(0, range.limit);
  }
  return matches;
}
