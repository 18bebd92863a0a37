import type { RuntimeContext } from './runtime-context.ts';

export interface WaitOptions {
  readonly timeoutMs: number;
  /** Aborts when the caller disconnects. */
  readonly signal: AbortSignal;
}

/** Polling is the fallback for a writer that dies between its commit and its notification. */
const fallbackPollMs = 1000;

/** Calls `probe` now and after each database change until it returns a value. Returns undefined on timeout. */
export async function waitForCondition<Value>(
  runtime: RuntimeContext,
  probe: () => Value | undefined | Promise<Value | undefined>,
  { timeoutMs, signal }: WaitOptions,
): Promise<Value | undefined> {
  const deadline = performance.now() + timeoutMs;
  let hasChanged = false;
  let resume = (): void => {};
  const onChange = (): void => {
    hasChanged = true;
    resume();
  };
  const unsubscribe = runtime.changeNotifier.subscribe(onChange);
  signal.addEventListener('abort', onChange);
  try {
    for (;;) {
      signal.throwIfAborted();
      hasChanged = false;
      const value = await probe();
      const remainingMs = deadline - performance.now();
      if (value !== undefined || remainingMs <= 0) return value;
      if (hasChanged) continue;
      const timer = setTimeout(onChange, Math.min(remainingMs, fallbackPollMs));
      await new Promise<void>((resolve) => {
        resume = resolve;
      });
      clearTimeout(timer);
    }
  } finally {
    unsubscribe();
    signal.removeEventListener('abort', onChange);
  }
}
