import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { findMessage, type Message } from '../../store/messages.ts';
import {
  deletePendingReceipts,
  findMessageOrigin,
  iterateOutgoingMessages,
  listAnsweredRequests,
  listPendingReceipts,
  listQueuedDeliveries,
  type MessageOrigin,
  markRelayed,
} from '../../store/relay-messages.ts';
import type { Store } from '../../store/store.ts';
import { unqualifyName } from './names.ts';
import { deleteRelayedFiles } from './outgoing-files.ts';
import type { Peer } from './peer.ts';
import { batchMessagesKey, type RelayedFile, type RelayedMessage } from './protocol.ts';
import { uploadFiles } from './upload.ts';

const maxMessagesPerBatch = 250;
const maxCharactersPerBatch = 100_000;
const maxReceiptsPerBatch = 1000;

/**
 * Sends the oldest queued messages and receipts to `peer`, and dequeues them once it has stored them. Only one batch is
 * in flight at a time, which preserves message order. Returns false if the queue was empty.
 */
export async function sendMessageBatch(runtime: RuntimeContext, peer: Peer, localDeviceName: string): Promise<boolean> {
  const { store } = runtime;
  const messages = readNextBatch(store, peer.name);
  const [first] = messages;
  const files = first ? await uploadFiles(runtime.paths, peer, first) : [];
  const receipts = listPendingReceipts(store, peer.name, maxReceiptsPerBatch);
  if (messages.length + receipts.length === 0) return false;
  const relayedMessages = messages.map((message) =>
    toRelayedMessage(store, message, peer.name, localDeviceName, message === first ? files : []),
  );
  await peer.sendRequest({ kind: 'mail', [batchMessagesKey]: relayedMessages, receipts });
  store.write(() => {
    for (const { id } of messages) markRelayed(store, peer.name, id);
    deletePendingReceipts(store, peer.name, receipts.at(-1)?.serial ?? 0);
  });
  if (files.length > 0) deleteRelayedFiles(runtime);
  return true;
}

/** A message with attachments always starts a batch, so that its upload delays no older message. */
function readNextBatch(store: Store, device: string): Message[] {
  const messages: Message[] = [];
  let characterCount = 0;
  for (const message of iterateOutgoingMessages(store, device)) {
    characterCount += message.data.text.length + message.data.mentions.join().length;
    if (messages.length > 0 && (message.data.attachments || characterCount > maxCharactersPerBatch)) break;
    if (messages.push(message) === maxMessagesPerBatch) break;
  }
  return messages;
}

function toRelayedMessage(
  store: Store,
  { id, timestamp, data }: Message,
  device: string,
  localDeviceName: string,
  files: readonly (RelayedFile | undefined)[],
): RelayedMessage {
  const { from, via, sender_kind, scope, intent, thread, bundle_id, message_type, viewing, round, expires_at } = data;
  const deliveries = listQueuedDeliveries(store, id, device);
  const missingAttachments = (data.attachments ?? []).filter((_, index) => !files[index]);
  const text = sender_kind === 'system' ? translateNoticeIds(store, device, data.text) : data.text;
  return {
    ...{ id, timestamp, from, via, sender_kind, scope, intent, thread, bundle_id, message_type, viewing, round },
    text: [
      text,
      ...missingAttachments.map(({ path }) => `(The attachment ${path} could not be read on ${localDeviceName}.)`),
    ].join('\n'),
    recipients: deliveries.map(({ recipient }) => unqualifyName(recipient, device)),
    mentions: [...data.mentions],
    parent:
      data.reply_to_local === undefined ? undefined : findMessageReference(store, data.reply_to_local, localDeviceName),
    answers: listAnsweredRequests(store, id, device),
    files: files.filter((file) => file !== undefined),
    ttlMs: expires_at === undefined ? undefined : Math.max(0, Date.parse(expires_at) - Date.now()),
    wakes: deliveries.some(({ wakes }) => wakes),
    isWatched: deliveries.some(({ isWatched }) => isWatched),
  };
}

function findMessageReference(store: Store, id: number, localDeviceName: string): MessageOrigin | undefined {
  const message = findMessage(store, id);
  return findMessageOrigin(store, id) ?? (message && { device: localDeviceName, id, timestamp: message.timestamp });
}

/** Rewrites the agent name and message ids in `notice` to those used on `device`. */
function translateNoticeIds(store: Store, device: string, notice: string): string {
  return notice
    .replace(/^@\S+/, (name) => unqualifyName(name, device))
    .replace(/(?<=#|reqwatch-)\d{1,15}\b/g, (id) => {
      const origin = findMessageOrigin(store, Number(id));
      return origin?.device === device ? String(origin.id) : id;
    });
}
