import type { EventRange } from '../../store/event-search.ts';
import type { LogEvent } from '../../store/events.ts';

const pageSize = 2000;

/**
 * Yields the last `count` matches up to `upToId` in pages, oldest first. Page boundaries are found backwards and the
 * pages are then re-read forwards, so memory use is one page for any `count`.
 */
export async function* readLatestPages(
  find: (range: EventRange) => Promise<LogEvent[]>,
  upToId: number,
  count: number,
): AsyncGenerator<LogEvent[]> {
  const laterRanges: EventRange[] = [];
  for (let [endId, remainingCount] = [upToId, count]; ; remainingCount -= pageSize) {
    const range = { afterId: 0, upToId: endId, limit: Math.min(remainingCount, pageSize), from: 'newest' } as const;
    const page = await find(range);
    const oldest = page[pageSize - 1];
    if (!oldest || remainingCount <= pageSize) {
      yield page.reverse();
      break;
    }
    endId = oldest.id - 1;
    laterRanges.push({ ...range, afterId: endId });
  }
  for (const range of laterRanges.reverse()) yield (await find(range)).reverse();
}
