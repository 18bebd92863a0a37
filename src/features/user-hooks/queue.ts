import { enqueueHookJob } from '../../store/hook-jobs.ts';
import type { Store } from '../../store/store.ts';
import { matchesTriggerEvent, type TriggerEvent, triggerEventKeys } from './trigger-event.ts';
import { blockingTriggers, isBatched, type Trigger, type UserHook } from './user-hook.ts';

export function isBlockingHook(userHook: UserHook, trigger: Trigger): boolean {
  return blockingTriggers.includes(trigger) && !isBatched(userHook);
}

/** Queues a job for each matching non-blocking hook. The daemon runs them. */
export function enqueueHookJobs(
  store: Store,
  userHooks: readonly UserHook[],
  triggerEvents: readonly TriggerEvent[],
): void {
  const jobs = triggerEvents.flatMap((triggerEvent) =>
    userHooks
      .filter(
        (userHook) => !isBlockingHook(userHook, triggerEvent.trigger) && matchesTriggerEvent(userHook, triggerEvent),
      )
      .map((userHook) => ({
        queueKey: getQueueKey(userHook, triggerEvent.fields.agent),
        file: JSON.stringify(userHook.source),
        name: userHook.name,
        triggerEvent: JSON.stringify(triggerEventKeys.toStored(triggerEvent)),
      })),
  );
  if (jobs.length === 0) return;
  store.write(() => {
    for (const job of jobs) enqueueHookJob(store, job);
  });
}

/**
 * A batched webhook has one queue for all agents. Other hooks have one per agent, so a slow job delays no other
 * agent's.
 */
export function getQueueKey(userHook: UserHook, agent = ''): string {
  return JSON.stringify([userHook.source.path, userHook.name, isBatched(userHook) ? '' : agent]);
}
