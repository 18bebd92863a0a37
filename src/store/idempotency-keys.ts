import type { Store } from './store.ts';

/** How long a request's result is stored, and therefore how long the request can safely be retried. */
export const idempotencyKeyTtlMs = 2 * 86_400_000;

let serial = Math.floor(Math.random() * 36 ** 7);

/**
 * Runs `effect` once per `requestId`; a repeated call returns the stored result. The shim retries a request if the
 * daemon dies, and cannot know whether the request had committed.
 */
export function runIdempotently<Result>(store: Store, requestId: string | undefined, effect: () => Result): Result {
  return store.write(() => {
    if (requestId === undefined) return effect();
    const [storedResult] = store.getColumn<string>('SELECT outcome FROM outcomes WHERE requestId = ?', requestId);
    if (storedResult !== undefined) return JSON.parse(storedResult) as Result;
    const result = effect();
    store.run('INSERT INTO outcomes VALUES (?, ?)', requestId, JSON.stringify(result ?? null));
    return result;
  });
}

/** A 16-character id that sorts by time, so that expired ids can be deleted as one range. */
export function createRequestId(time = Date.now()): string {
  serial = (serial + 1) % 36 ** 7;
  return time.toString(36).padStart(9, '0') + serial.toString(36).padStart(7, '0');
}

export function deleteExpiredIdempotencyKeys(store: Store): void {
  store.run('DELETE FROM outcomes WHERE requestId < ?', createRequestId(Date.now() - idempotencyKeyTtlMs));
}
