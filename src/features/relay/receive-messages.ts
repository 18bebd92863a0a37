import { resolveCurrentName } from '../../core/agents/lookup.ts';
import { enqueueMessage, enqueueNotice } from '../../core/messaging/enqueue.ts';
import { pauseIfLooping } from '../../core/messaging/loop-breaker.ts';
import { rejectsSender } from '../../core/messaging/recipients.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { markAnswered, markDelivered, markExpired } from '../../store/delivery-transitions.ts';
import { formatTimestamp } from '../../store/events.ts';
import { type Attachment, findMessage, type MessageData } from '../../store/messages.ts';
import {
  enqueueRejectionReceipt,
  findLocalMessageId,
  type MessageOrigin,
  saveOrigin,
} from '../../store/relay-messages.ts';
import type { Store } from '../../store/store.ts';
import { joinThread } from '../../store/threads.ts';
import { finalizeIncomingFile } from './incoming-files.ts';
import { qualifyName, translateName } from './names.ts';
import { batchMessagesKey, type PeerRequest, type RelayedMessage } from './protocol.ts';

/** The names of the sending device and of this device. */
interface Route {
  readonly from: string;
  readonly to: string;
}

/** Stores a batch from another device, and resolves once it is on disk. Skips messages that are already stored. */
export async function receiveMessageBatch(
  runtime: RuntimeContext,
  route: Route,
  batch: PeerRequest<'mail'>,
): Promise<void> {
  const { store, paths } = runtime;
  const isNew = ({ id, timestamp }: RelayedMessage): boolean =>
    findLocalMessageId(store, route.from, id, timestamp) === undefined;
  const attachments = new Map<RelayedMessage, Attachment[]>();
  for (const message of batch[batchMessagesKey].filter((message) => message.files.length > 0 && isNew(message))) {
    const pendingFiles = message.files.map((file, index) =>
      finalizeIncomingFile(paths, { ...message, device: route.from }, index, file),
    );
    attachments.set(message, await Promise.all(pendingFiles));
  }
  await store.writeDurably(() => {
    for (const receipt of batch.receipts) applyReceipt(store, route, receipt);
    for (const message of batch[batchMessagesKey])
      if (isNew(message)) storeMessage(runtime, route, message, attachments.get(message));
  });
}

function applyReceipt(store: Store, route: Route, receipt: PeerRequest<'mail'>['receipts'][number]): void {
  const id = resolveLocalMessageId(store, route, receipt);
  if (id === undefined) return;
  const delivery = { messageId: id, recipient: resolveCurrentName(store, `${receipt.recipient}:${route.from}`) };
  if (receipt.state === 'expired') markExpired(store, delivery);
  else markDelivered(store, delivery);
}

function storeMessage(
  runtime: RuntimeContext,
  route: Route,
  message: RelayedMessage,
  attachments: Attachment[] | undefined,
): void {
  const { store, config } = runtime;
  const origin = { device: route.from, id: message.id, timestamp: message.timestamp };
  const data = toMessageData(store, route, message, attachments);
  const recipients = filterAcceptingRecipients(store, origin, data.from, message.recipients);
  const names = recipients.map(({ name }) => name);
  const id = enqueueMessage(store, { ...data, delivered_to: names }, message);
  saveOrigin(store, id, origin);
  for (const request of message.answers) {
    const requestId = resolveLocalMessageId(store, route, request);
    if (requestId !== undefined)
      markAnswered(store, { messageId: requestId, recipient: resolveCurrentName(store, data.from) }, id);
  }
  if (data.thread) joinThread(store, data.thread, [...names, ...(data.sender_kind === 'instance' ? [data.from] : [])]);
  if (data.round && data.intent !== 'ack')
    pauseIfLooping(store, recipients, data.round, config.getNumber('loop_limit'));
}

/** Always qualifies the sender with its device, so it cannot impersonate a local agent, the user or hcom. */
function toMessageData(
  store: Store,
  route: Route,
  message: RelayedMessage,
  attachments: Attachment[] | undefined,
): Omit<MessageData, 'delivered_to'> & { readonly origin: string } {
  const { from: device, to } = route;
  const { text, sender_kind, scope, intent, thread, message_type, viewing, round, ttlMs } = message;
  const parentId = message.parent && resolveLocalMessageId(store, route, message.parent);
  return {
    ...{ text, sender_kind, scope, intent, thread, message_type, viewing, round, attachments },
    origin: `${message.id}:${device}`,
    from: `${sanitizeName(message.from)}:${device}`,
    via: message.via && qualifyName(sanitizeName(message.via), device),
    mentions: message.mentions.map((name) => translateName(name, device, to)),
    reply_to: parentId?.toString(),
    reply_to_local: parentId,
    bundle_id: message.bundle_id && `${sanitizeName(message.bundle_id)}:${device}`,
    expires_at: ttlMs === undefined ? undefined : formatTimestamp(Date.now() + ttlMs),
  };
}

/** Names appear outside the quoted part of an envelope, so they must not contain its syntax. */
function sanitizeName(name: string): string {
  return /^\[hcom-\w+\]$/.test(name) ? name : name.replace(/[^\p{L}\p{N} _.:/+=-]/gu, '_').replace(/: /g, ':_');
}

/** Repeats the sending device's check, because that device is not trusted to enforce it. */
function filterAcceptingRecipients(
  store: Store,
  origin: MessageOrigin,
  sender: string,
  names: readonly string[],
): Agent[] {
  return [...new Set(names.map((name) => resolveCurrentName(store, name)))].flatMap((name) => {
    const agent = findAgent(store, name);
    if (agent && !rejectsSender(agent, { isRestricted: true })) return [agent];
    enqueueRejectionReceipt(store, origin, name);
    const reason = agent
      ? 'it may run its mail as commands, and was started without --accept-all'
      : 'it does not exist';
    enqueueNotice(store, sender, `Your mail was not given to ${name}: ${reason}.`);
    return [];
  });
}

function resolveLocalMessageId(
  store: Store,
  { to }: Route,
  { device, id, timestamp }: MessageOrigin,
): number | undefined {
  if (device !== to) return findLocalMessageId(store, device, id, timestamp);
  return findMessage(store, id)?.timestamp === timestamp ? id : undefined;
}
