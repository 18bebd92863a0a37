import { setTimeout as sleep } from 'node:timers/promises';

/** Polls `probe` until it returns a truthy value, and returns that. `describe` adds the state to the timeout error. */
export async function waitUntil<T>(
  probe: () => T | Promise<T>,
  { timeout = 30_000, everyMs = 25, describe = (): unknown => '' } = {},
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = Date.now() + timeout;
  for (;;) {
    const value = await probe();
    if (value) return value as NonNullable<Exclude<T, false>>;
    if (Date.now() > deadline)
      throw new Error(`Timed out after ${timeout} ms waiting for: ${probe}\n${await describe()}`);
    await sleep(everyMs);
  }
}
