import { escapeEnclosingTags, formatSenderLabel } from '../../core/messaging/envelope.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findMessage } from '../../store/messages.ts';
import { listOpenRequests } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import { listOpenTasks } from './tasks.ts';

/** An unanswered request or an unfinished task. */
export interface OpenItem {
  /** Stable while the item is open. */
  readonly key: string;
  /** A one-line description for the model, with untrusted text quoted. */
  readonly line: string;
}

/** The number of lines that fit in the smallest hook reply that includes the list. */
export const maxListedItems = 10;
const excerptLength = 120;

/** Lists the requests that `agent` has read but not answered, then its open tasks. */
export function listOpenItems(store: Store, agent: Agent): OpenItem[] {
  const quoteExcerpt = (text: string): string => JSON.stringify(escapeEnclosingTags(toSingleLine(text, excerptLength)));
  const requests = listOpenRequests(store, agent.name)
    .filter(({ state }) => state === 'delivered')
    .flatMap(({ messageId }) => findMessage(store, messageId) ?? [])
    .map((message) => ({
      key: `request ${message.id}`,
      line: `- request #${message.id} from ${formatSenderLabel(store, message)}: ${quoteExcerpt(message.data.text)}`,
    }));
  const tasks = listOpenTasks(store, agent).map(({ conversationId, id, subject }) => ({
    key: `task ${conversationId} ${id}`,
    line: `- task ${toSingleLine(id, 40)}: ${quoteExcerpt(subject)}`,
  }));
  return [...requests, ...tasks];
}

export function formatOpenItems(items: readonly OpenItem[]): string {
  const overflowLines = items.length > maxListedItems ? [`- and ${items.length - maxListedItems} more`] : [];
  return [...items.slice(0, maxListedItems).map(({ line }) => line), ...overflowLines].join('\n');
}
