// Jobs are stored in the `errands` table: its `lane` column is the queue key, and `occasion` the trigger event.
import type { Store } from './store.ts';

/** A queued call of a user hook, which no agent waits for. Jobs with the same queue key run in order. */
export interface HookJob {
  readonly id: number;
  readonly queueKey: string;
  /** The hook's source file, as JSON. `name` is looked up in that file when the job runs. */
  readonly file: string;
  readonly name: string;
  readonly queuedAt: number;
  /** The trigger event, as JSON. */
  readonly triggerEvent: string;
}

export function enqueueHookJob(
  store: Store,
  { queueKey, file, name, triggerEvent }: Omit<HookJob, 'id' | 'queuedAt'>,
): void {
  store.run('INSERT INTO errands VALUES (NULL, ?, ?, ?, ?, ?)', queueKey, file, name, Date.now(), triggerEvent);
}

/** The distinct queue keys. Takes one index lookup per queue, regardless of its length. */
export function listHookJobQueues(store: Store): string[] {
  return store.getColumn<string>(
    `WITH RECURSIVE lanes (found) AS (
       SELECT min(lane) FROM errands
       UNION ALL SELECT (SELECT min(lane) FROM errands WHERE lane > found) FROM lanes WHERE found IS NOT NULL)
     SELECT found FROM lanes WHERE found IS NOT NULL`,
  );
}

/** Oldest first. Rows are read lazily. */
export function iterateHookJobs(store: Store, queueKey: string): IterableIterator<HookJob> {
  const sql =
    'SELECT id, lane AS queueKey, file, name, queuedAt, occasion AS triggerEvent FROM errands WHERE lane = ? ORDER BY id';
  return store.iterate<HookJob>(sql, queueKey);
}

/** Stops counting at `maxCount`, which keeps it fast for a long queue. */
export function countHookJobs(store: Store, queueKey: string, maxCount = -1): number {
  return (
    store.getColumn<number>(
      'SELECT count(*) FROM (SELECT 1 FROM errands WHERE lane = ? LIMIT ?)',
      queueKey,
      maxCount,
    )[0] ?? 0
  );
}

export function getLastQueuedAt(store: Store, queueKey: string): number {
  return (
    store.getColumn<number>('SELECT queuedAt FROM errands WHERE lane = ? ORDER BY id DESC LIMIT 1', queueKey)[0] ?? 0
  );
}

export function deleteHookJobs(store: Store, queueKey: string, upToId = Number.MAX_SAFE_INTEGER): void {
  store.run('DELETE FROM errands WHERE lane = ? AND id <= ?', queueKey, upToId);
}

/** Keeps the newest `limit` jobs of a queue, and returns the number deleted. */
export function trimHookJobs(store: Store, queueKey: string, limit: number): number {
  const newestExcess = 'SELECT id FROM errands WHERE lane = ? ORDER BY id DESC LIMIT 1 OFFSET ?';
  return store.run(`DELETE FROM errands WHERE lane = ? AND id <= (${newestExcess})`, queueKey, queueKey, limit).changes;
}
