import { setTimeout as sleep } from 'node:timers/promises';
import type { Backoff } from './backoff.ts';

export interface PollOptions {
  readonly timeoutMs: number;
  /** The pause between probes: fixed, or growing. */
  readonly interval?: number | Backoff;
}

/** Calls `probe` until it returns a truthy value, and returns that. Returns undefined after `timeoutMs`. */
export async function waitUntil<Value>(
  probe: () => Value | false | undefined | Promise<Value | false | undefined>,
  { timeoutMs, interval = 10 }: PollOptions,
): Promise<Value | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value || performance.now() >= deadline) return value || undefined;
    await sleep(typeof interval === 'number' ? interval : interval.takeDelayMs());
  }
}
