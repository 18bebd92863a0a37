import { once } from 'node:events';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { formatEventLine } from '../../../core/events/format.ts';
import { EventWatcher } from '../../../core/events/watch.ts';
import { waitForCondition } from '../../../core/runtime/wait.ts';
import type { EventFilter } from '../../../store/event-filter.ts';
import { parseEventFilters } from '../../input/event-filters.ts';
import { HttpError, type HttpExchange } from './exchange.ts';

const filterNames = [
  'agent',
  'type',
  'status',
  'context',
  'cmd',
  'file',
  'from',
  'mention',
  'intent',
  'thread',
  'action',
];
/** Bounds the ids scanned and the events read per step, so that a replay never blocks the daemon. */
const idsPerStep = 2000;
const eventsPerStep = 50;
const heartbeatMs = 15_000;

/** Streams the event log as server-sent events, starting now or after `Last-Event-ID` or `after_id`. */
export async function streamEvents(exchange: HttpExchange): Promise<void> {
  const { runtime, response, signal } = exchange;
  const watcher = new EventWatcher(runtime, parseFilter(exchange), parseStartId(exchange));
  const write = async (text: string): Promise<void> => {
    if (!response.write(text)) await once(response, 'drain', { signal });
  };
  response.writeHead(200, { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-store' });
  // The initial id lets a client that disconnects before its first event resume without a gap.
  await write(`retry: 1000\nid: ${watcher.startId}\n\n`);
  // Clients time out on an idle stream, and a narrow filter can leave the stream idle while the log is busy.
  const heartbeat = setInterval(() => response.writableNeedDrain || response.write(':\n\n'), heartbeatMs);
  try {
    for (;;) {
      await waitForCondition(runtime, () => watcher.isBehind || undefined, {
        timeoutMs: Number.POSITIVE_INFINITY,
        signal,
      });
      const events = (await watcher.readNew(eventsPerStep, idsPerStep)) ?? [];
      for (const event of events) await write(`id: ${event.id}\ndata: ${formatEventLine(event, { isFull: true })}\n`);
      await yieldToEventLoop();
    }
  } finally {
    clearInterval(heartbeat);
  }
}

function parseStartId(exchange: HttpExchange): number {
  const rawId = exchange.getHeader('last-event-id') ?? exchange.url.searchParams.get('after_id');
  if (rawId === null) return Number.POSITIVE_INFINITY;
  if (/^\d{1,15}$/.test(rawId)) return Number(rawId);
  throw new HttpError(400, `invalid Last-Event-ID or after_id '${rawId}': expected an event id.`);
}

function parseFilter(exchange: HttpExchange): EventFilter {
  const parameters = exchange.getQueryParameters([...filterNames, 'after_id']);
  return parseEventFilters(
    exchange.runtime.store,
    [...parameters].filter(([name]) => name !== 'after_id'),
  );
}
