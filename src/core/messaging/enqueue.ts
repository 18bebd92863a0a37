import { findAgent } from '../../store/agents.ts';
import { queueDeliveries } from '../../store/delivery-transitions.ts';
import { appendEvent } from '../../store/events.ts';
import type { MessageData } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { getDisplayName } from '../agents/names.ts';

export interface EnqueueOptions {
  /** Whether the sender is notified when a recipient goes idle or stops without answering. */
  readonly isWatched?: boolean;
  /** False for a message that wakes nobody and is included in the next delivery. */
  readonly wakes?: boolean;
}

const instancePrefixes = { instance: '', external: 'ext_', system: 'sys_' } as const;

/** The sender's value in the `instance` column of `events`. */
export function getSenderInstance({ from, sender_kind }: Pick<MessageData, 'from' | 'sender_kind'>): string {
  return instancePrefixes[sender_kind] + from;
}

/** Appends a message event and queues it for `delivered_to`, without validation. Returns its id. */
export function enqueueMessage(
  store: Store,
  data: MessageData,
  { isWatched = false, wakes }: EnqueueOptions = {},
): number {
  return store.write(() => {
    const sender = getSenderInstance(data);
    const messageId = appendEvent(store, 'message', sender, data);
    queueDeliveries(store, {
      messageId,
      sender,
      recipients: data.delivered_to,
      expiresAt: data.expires_at === undefined ? undefined : Date.parse(data.expires_at),
      wakes: wakes ?? data.intent !== 'ack',
      isRequest: data.intent === 'request',
      isWatched,
    });
    return messageId;
  });
}

export interface NoticeOptions {
  readonly from?: '[hcom-events]' | '[hcom-launcher]';
  readonly wakes?: boolean;
}

/** Queues a message from hcom itself. Does nothing unless `to` is a live agent that does not execute its messages. */
export function enqueueNotice(store: Store, to: string, text: string, options: NoticeOptions = {}): number | undefined {
  const agent = findAgent(store, to);
  if (!agent || agent.stoppedAt || agent.executesMessages) return undefined;
  const { from = '[hcom-events]', wakes } = options;
  const body = `@${getDisplayName(agent)} ${text}`;
  const addressing = { scope: 'mentions', delivered_to: [to], mentions: [to] } as const;
  return enqueueMessage(store, { from, text: body, sender_kind: 'system', ...addressing }, { wakes });
}
