import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { findEvents, toUserQuery } from '../../core/events/search.ts';
import { runUserQueries } from '../../core/events/sql/run.ts';
import type { EventIdRange } from '../../core/events/tail.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { listLiveAgents } from '../../store/agents.ts';
import type { EventQuery } from '../../store/event-filter.ts';
import type { EventRange } from '../../store/event-search.ts';
import { type EventRow, formatTimestamp, type LogEvent, parseEvent } from '../../store/events.ts';
import { listActiveSubscriptions, type Subscription } from '../../store/subscriptions.ts';
import { type AutomaticSubscription, listAutomaticSubscriptions, subscriptionPresets } from './automatic.ts';

export interface SubscriptionMatch {
  readonly subscription: Subscription | AutomaticSubscription;
  /** Oldest first. */
  readonly events: readonly LogEvent[];
  readonly sqlError?: string;
}

const maxEventsPerRange = 200;
const queriesPerYield = 10;
const sqlTimeoutMs = 2000;

/** Matches the events in `idRange` against the subscriptions that have no SQL. */
export async function matchFilterSubscriptions(
  runtime: RuntimeContext,
  idRange: EventIdRange,
): Promise<SubscriptionMatch[]> {
  const eventsByQuery = new Map<string, LogEvent[]>();
  const findCachedEvents = async (query: EventQuery): Promise<LogEvent[]> => {
    const key = JSON.stringify(query);
    if (!eventsByQuery.has(key)) {
      eventsByQuery.set(key, (await findEvents(runtime, query, toEventRange(idRange))).reverse());
      if (eventsByQuery.size % queriesPerYield === 0) await yieldToEventLoop();
    }
    return eventsByQuery.get(key) ?? [];
  };

  const matches: SubscriptionMatch[] = [];
  for (const subscription of listActiveSubscriptions(runtime.store, { hasSql: false })) {
    matches.push(createMatch(subscription, await findCachedEvents(subscription.query)));
  }
  let hasPresetMatch = false;
  for (const query of Object.values(subscriptionPresets)) hasPresetMatch ||= (await findCachedEvents(query)).length > 0;
  for (const agent of hasPresetMatch ? listLiveAgents(runtime.store) : []) {
    const isAfterCreation = ({ timestamp }: LogEvent): boolean => timestamp >= formatTimestamp(agent.createdAt);
    for (const subscription of listAutomaticSubscriptions(runtime, agent)) {
      matches.push(createMatch(subscription, (await findCachedEvents(subscription.query)).filter(isAfterCreation)));
    }
  }
  return matches.filter(({ events }) => events.length > 0);
}

/** Matches the events in `idRange` against the SQL subscriptions, which run in a child process. */
export async function matchSqlSubscriptions(
  runtime: RuntimeContext,
  idRange: EventIdRange,
): Promise<SubscriptionMatch[]> {
  const subscriptions = listActiveSubscriptions(runtime.store, { hasSql: true });
  if (subscriptions.length === 0) return [];
  const queries = subscriptions.map(({ query, afterId }) =>
    toUserQuery(query, toEventRange({ ...idRange, afterId: Math.max(afterId, idRange.afterId) })),
  );
  const results = await runUserQueries(runtime.paths.database, queries, sqlTimeoutMs);
  const matches = subscriptions.map((subscription, index): SubscriptionMatch => {
    const result = results[index];
    if (!result || result.errorMessage !== undefined)
      return { subscription, events: [], sqlError: result?.errorMessage };
    return createMatch(subscription, (result.rows as EventRow[]).map(parseEvent).reverse());
  });
  return matches.filter(({ events, sqlError }) => events.length > 0 || sqlError);
}

/** Excludes system messages, and the subscriber's own events, which would keep waking it, unless `query` names it. */
export function isRelevantToSubscriber(name: string, query: EventQuery, { instance, data }: LogEvent): boolean {
  if (data.sender_kind === 'system') return false;
  if (instance !== name || query.collision) return true;
  return [query.agent, query.from, query.sql?.match(/\w+/g)].some((names) => names?.includes(name));
}

function createMatch(subscription: Subscription, events: readonly LogEvent[]): SubscriptionMatch {
  const { owner, isExternal, query, afterId } = subscription;
  const instance = isExternal ? `ext_${owner}` : owner;
  return {
    subscription,
    events: events.filter((event) => event.id > afterId && isRelevantToSubscriber(instance, query, event)),
  };
}

function toEventRange(idRange: EventIdRange): EventRange {
  return { ...idRange, limit: maxEventsPerRange, from: 'newest' };
}
