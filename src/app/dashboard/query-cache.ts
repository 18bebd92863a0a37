import { getDisplayName, resolveDisplayName } from '../../core/agents/names.ts';
import { listReceipts, type Receipt } from '../../core/messaging/receipts.ts';
import {
  listOverviewsWithPendingActions,
  type OverviewWithPendingAction,
  selectWaitingAgents,
} from '../../features/notifications/pending-user-actions.ts';
import type { LogEvent } from '../../store/events.ts';
import { listAgentEventsFrom, type MessageFilter, type PageDirection } from '../../store/history.ts';
import { findMessage, type Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { MessageSearch } from './message-search.ts';

export interface AgentGroup {
  readonly title: string;
  readonly isUrgent?: boolean;
  readonly members: readonly OverviewWithPendingAction[];
}

const maxCacheEntries = 500;

/** Caches the dashboard's store queries until `invalidate` is called. */
export class QueryCache {
  readonly #store: Store;
  readonly #results = new Map<string, unknown>();
  readonly #searches = new Map<string, unknown>();

  constructor(store: Store) {
    this.#store = store;
  }

  invalidate(): void {
    this.#results.clear();
  }

  /** Agents with a pending user action (longest wait first), then one group per tag, then untagged agents. */
  get groups(): readonly AgentGroup[] {
    return getOrCompute(this.#results, ['groups'], () => groupAgents(listOverviewsWithPendingActions(this.#store)));
  }

  /** In the order of the groups. */
  get agents(): readonly OverviewWithPendingAction[] {
    return this.groups.flatMap(({ members }) => members);
  }

  get tags(): string[] {
    const local = this.agents.filter(({ agent }) => agent.kind !== 'remote');
    return [...new Set(local.flatMap(({ agent }) => agent.tag?.toLowerCase() ?? []))].sort();
  }

  get names(): string[] {
    return this.agents.map(({ agent }) => getDisplayName(agent));
  }

  findAgent(name: string | undefined): OverviewWithPendingAction | undefined {
    return this.agents.find(({ agent }) => agent.name === name);
  }

  getDisplayName(name: string): string {
    return getOrCompute(this.#results, ['name', name], () => resolveDisplayName(this.#store, name));
  }

  listMessages(
    filter: MessageFilter,
    ...query: [id: number, direction: PageDirection, limit: number]
  ): readonly Message[] {
    return getOrCompute(this.#results, ['messages', filter, query], () => {
      const search = getOrCompute(this.#searches, filter, () => new MessageSearch(this.#store, filter));
      return search.listIds(...query).flatMap((id) => findMessage(this.#store, id) ?? []);
    });
  }

  /** Returns the first message of the reply chain that contains `message`. */
  findRootMessage(message: Message): Message {
    const findParent = ({ id, data: { reply_to_local: parent = id } }: Message): Message | undefined =>
      parent < id ? findMessage(this.#store, parent) : undefined;
    let first = message;
    for (let parent = findParent(first); parent; parent = findParent(first)) first = parent;
    return first;
  }

  listActivityEvents(
    ...query: [name: string, id: number, direction: PageDirection, limit: number]
  ): readonly LogEvent[] {
    return getOrCompute(this.#results, ['activity', query], () => listAgentEventsFrom(this.#store, ...query));
  }

  listReceipts(messageId: number): readonly Receipt[] {
    return getOrCompute(this.#results, ['receipts', messageId], () => listReceipts(this.#store, messageId));
  }
}

function getOrCompute<Value>(cache: Map<string, unknown>, query: unknown, compute: () => Value): Value {
  const key = JSON.stringify(query);
  if (cache.size > maxCacheEntries) cache.clear();
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Value;
}

function groupAgents(summaries: readonly OverviewWithPendingAction[]): AgentGroup[] {
  const notWaiting = summaries.filter(({ pendingAction }) => !pendingAction);
  const getTag = ({ agent }: OverviewWithPendingAction): string => agent.tag?.toLowerCase() ?? '';
  const tags = [...new Set(notWaiting.map(getTag))].filter(Boolean).sort();
  const groups = [
    { title: 'Needs you', isUrgent: true, members: selectWaitingAgents(summaries) },
    ...tags.map((tag) => ({ title: `@${tag}`, members: notWaiting.filter((item) => getTag(item) === tag) })),
    { title: 'No tag', members: notWaiting.filter((item) => getTag(item) === '') },
  ];
  return groups.filter(({ members }) => members.length > 0);
}
