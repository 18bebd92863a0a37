import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { AppHost } from './display/run-app.ts';
import { QueryCache } from './query-cache.ts';

/** Minimum interval between refreshes triggered by change notifications. */
const throttleMs = 50;
/**
 * Polling updates displayed ages and covers a writer that dies between commit and notification. The interval is long
 * because each frame costs CPU.
 */
const pollIntervalMs = 5000;

/** Creates a `QueryCache` that is invalidated, with a redraw of `host`, whenever the store may have changed. */
export function createLiveQueryCache({ store, changeNotifier }: RuntimeContext, host: AppHost): QueryCache {
  const queryCache = new QueryCache(store);
  let isScheduled = false;
  const refresh = (): void => {
    isScheduled = false;
    if (host.signal.aborted) return;
    queryCache.invalidate();
    host.redraw();
  };
  changeNotifier.subscribe(() => {
    if (!isScheduled) setTimeout(refresh, throttleMs);
    isScheduled = true;
  });
  setInterval(refresh, pollIntervalMs);
  return queryCache;
}
