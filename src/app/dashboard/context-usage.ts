import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { AppHost } from './display/run-app.ts';

/** Returns the used fraction (0 to 1) of an agent's context window, or undefined until it has been read. */
export type ContextUsageGetter = (agent: Agent) => number | undefined;

/** Each refresh parses a whole transcript. */
const cacheTtlMs = 5000;

/** Refreshes in the background, one agent at a time, and only for visible agents whose status has changed. */
export function createContextUsageGetter(runtime: RuntimeContext, host: AppHost): ContextUsageGetter {
  const cache = new Map<string, { readonly readAt: number; readonly ratio?: number }>();
  let queue: Promise<unknown> = Promise.resolve();
  const refreshUsage = async (agent: Agent): Promise<void> => {
    const { readContextFill } = await import('../../core/transcripts/usage.ts');
    if (host.signal.aborted) return;
    const [readAt, previousRatio] = [Date.now(), cache.get(agent.name)?.ratio];
    // Errors are ignored here: `hcom usage` reports them.
    const ratio = await readContextFill(runtime, agent).catch(() => undefined);
    cache.set(agent.name, { readAt, ratio });
    if (ratio !== previousRatio) host.redraw();
  };
  return (agent) => {
    const { readAt = 0, ratio } = cache.get(agent.name) ?? {};
    // A transcript lags behind the hooks, so a value read within `cacheTtlMs` of `statusAt` is read again.
    if (agent.conversationId && readAt < agent.statusAt + cacheTtlMs && readAt < Date.now() - cacheTtlMs) {
      cache.set(agent.name, { readAt: Infinity, ratio });
      queue = queue.then(() => refreshUsage(agent)).catch(() => {});
    }
    return ratio;
  };
}
