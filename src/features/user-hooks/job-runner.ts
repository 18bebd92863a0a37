import { setTimeout as sleep, setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Daemon } from '../../core/runtime/service.ts';
import { waitForCondition } from '../../core/runtime/wait.ts';
import { Backoff } from '../../lib/async/backoff.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import { formatCount } from '../../lib/text/format.ts';
import {
  countHookJobs,
  deleteHookJobs,
  getLastQueuedAt,
  type HookJob,
  iterateHookJobs,
  trimHookJobs,
} from '../../store/hook-jobs.ts';
import type { Store } from '../../store/store.ts';
import { createFailedHookResult, type UserHookResult } from './hook-result.ts';
import { loadUserHooks } from './load-hooks.ts';
import { buildBatchPayload } from './payloads.ts';
import { reportHookResult } from './reports.ts';
import { runUserHook } from './run-hook.ts';
import { type TriggerEvent, triggerEventKeys } from './trigger-event.ts';
import { type BatchedWebhook, isBatched, type UserHook, type UserHookFile } from './user-hook.ts';
import { callWebhook } from './webhook.ts';

const maxBacklog = 100_000;
/** Trimming scans a full backlog, which takes milliseconds. */
const trimIntervalMs = 10_000;
const maxBatchCharacters = 4_000_000;
const initialBackoffMs = 500;
const maxBackoffMs = 30_000;
const reloadIntervalMs = 1000;
const orphanedJobTtlMs = 24 * 3600_000;

/** Runs a queue's jobs in order. Each stays in the store until it is done, so none is lost if the daemon dies. */
export async function drainHookJobQueue(daemon: Daemon, queueKey: string): Promise<void> {
  const { store, paths } = daemon.runtime;
  const backoff = new Backoff({ initialMs: initialBackoffMs, maxMs: maxBackoffMs });
  let trimmedAt = -trimIntervalMs;
  while (!daemon.signal.aborted) {
    const [firstJob] = iterateHookJobs(store, queueKey);
    if (!firstJob) return;
    if (performance.now() - trimmedAt >= trimIntervalMs) {
      trimmedAt = performance.now();
      trimBacklog(store, firstJob);
      continue;
    }
    const { userHooks } = await loadUserHooks(paths, [JSON.parse(firstJob.file) as UserHookFile]);
    const userHook = userHooks.find(({ name }) => name === firstJob.name);
    if (!userHook) await waitForMissingHook(daemon, firstJob);
    else if (!userHook.isEnabled) deleteHookJobs(store, queueKey);
    else if (isBatched(userHook)) await sendBatch(daemon, userHook, firstJob, backoff);
    else await runJob(daemon, userHook, firstJob);
  }
}

/** The hook's file may be mid-edit, not yet trusted, or absent on the current git branch. */
async function waitForMissingHook({ runtime: { store }, signal }: Daemon, job: HookJob): Promise<void> {
  if (Date.now() - getLastQueuedAt(store, job.queueKey) < orphanedJobTtlMs)
    return sleep(reloadIntervalMs, undefined, { signal });
  const droppedEvents = formatCount(trimHookJobs(store, job.queueKey, 0), 'event');
  reportJobResult(store, job, createFailedHookResult(`it is no longer loaded. Dropped ${droppedEvents}`));
}

async function runJob({ runtime }: Daemon, userHook: UserHook, job: HookJob): Promise<void> {
  const { store } = runtime;
  const hookResult = await runUserHook(runtime, userHook, parseTriggerEvent(job));
  deleteHookJobs(store, job.queueKey, job.id);
  // No agent waits for a queued job, so `deny` and `modify` become warnings.
  if (hookResult.result === 'failed') reportJobResult(store, job, hookResult);
  else if (hookResult.result !== 'ok') reportJobResult(store, job, { ...hookResult, result: 'warning' });
  // A missing script fails synchronously, so a backlog of such jobs would block the daemon's event loop.
  await yieldToEventLoop();
}

/** Sends a batch if it is full or due within `reloadIntervalMs`. Returns the new count of consecutive failures. */
async function sendBatch(
  { runtime, signal }: Daemon,
  webhook: BatchedWebhook,
  firstJob: HookJob,
  backoff: Backoff,
): Promise<void> {
  const { store } = runtime;
  const { size, flushMs } = webhook.batch;
  const dueInMs = flushMs - Math.abs(Date.now() - firstJob.queuedAt);
  const waitOptions = { timeoutMs: Math.min(dueInMs, reloadIntervalMs), signal };
  const isFull = await waitForCondition(
    runtime,
    () => countHookJobs(store, firstJob.queueKey, size) === size || undefined,
    waitOptions,
  );
  // Return so that the caller reloads the webhook: its URL may have changed, or it may be disabled.
  if (!isFull && dueInMs > reloadIntervalMs) return;
  const batch = readNextBatch(store, firstJob.queueKey, size);
  try {
    const events = batch.map((job) => ({ ...job, triggerEvent: parseTriggerEvent(job) }));
    await callWebhook(webhook, buildBatchPayload(webhook, events));
    deleteHookJobs(store, firstJob.queueKey, batch.at(-1)?.id ?? 0);
    backoff.reset();
  } catch (error) {
    if (backoff.isReset)
      reportJobResult(
        store,
        firstJob,
        createFailedHookResult(`${getErrorMessage(error)}. Its events are kept, to be sent later`),
      );
    await sleep(backoff.takeDelayMs(), undefined, { signal });
  }
}

function readNextBatch(store: Store, queueKey: string, size: number): HookJob[] {
  const batch: HookJob[] = [];
  let characterCount = 0;
  for (const job of iterateHookJobs(store, queueKey)) {
    characterCount += job.triggerEvent.length;
    if (batch.length > 0 && characterCount > maxBatchCharacters) break;
    if (batch.push(job) === size) break;
  }
  return batch;
}

function trimBacklog(store: Store, job: HookJob): void {
  const dropped = trimHookJobs(store, job.queueKey, maxBacklog);
  if (dropped > 0)
    reportJobResult(
      store,
      job,
      createFailedHookResult(`its backlog is full. Dropped ${formatCount(dropped, 'event')}`),
    );
}

function reportJobResult(store: Store, job: HookJob, hookResult: UserHookResult): void {
  reportHookResult(store, parseTriggerEvent(job).fields.agent, job.name, hookResult);
}

function parseTriggerEvent({ triggerEvent }: HookJob): TriggerEvent {
  return triggerEventKeys.fromStored(JSON.parse(triggerEvent));
}
