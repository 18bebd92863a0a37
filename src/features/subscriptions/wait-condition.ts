import { EventWatcher, maxRecentEvents } from '../../core/events/watch.ts';
import type { WaitCondition } from '../../core/lifecycle/listen.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { EventQuery } from '../../store/event-filter.ts';
import type { LogEvent } from '../../store/events.ts';
import { isRelevantToSubscriber } from './match.ts';
import { createSubscriptionId } from './subscribe.ts';

export interface EventWaitResult {
  readonly event: LogEvent;
  readonly subscriptionId: string;
  /** True if the event was logged shortly before the wait began. */
  readonly isBeforeWait: boolean;
}

/** Creates a temporary subscription that lasts for one `listen` command. */
export async function createEventWaitCondition(
  runtime: RuntimeContext,
  { name }: Agent,
  query: EventQuery,
): Promise<WaitCondition<EventWaitResult>> {
  const id = createSubscriptionId([name, query]);
  const isRelevant = (event: LogEvent): boolean => isRelevantToSubscriber(name, query, event);
  const watcher = new EventWatcher(runtime, query);
  const recentEvent = (await watcher.readRecent(maxRecentEvents)).findLast(isRelevant);
  return {
    context: `filter:${id}`,
    async probe() {
      const event = recentEvent ?? (await watcher.readNew())?.find(isRelevant);
      return event && { event, subscriptionId: id, isBeforeWait: event === recentEvent };
    },
  };
}
