import { HcomError } from '../../lib/errors.ts';
import { findAgentByKey } from '../../store/agents.ts';
import { answerReadRequests, markAnswered } from '../../store/delivery-transitions.ts';
import { formatTimestamp } from '../../store/events.ts';
import { runIdempotently } from '../../store/idempotency-keys.ts';
import { type Attachment, findMessage, type Intent, type Message, type MessageData } from '../../store/messages.ts';
import { findLocalMessageId } from '../../store/relay-messages.ts';
import type { Store } from '../../store/store.ts';
import { joinThread } from '../../store/threads.ts';
import { userName } from '../agents/names.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { normalizeBody } from './body.ts';
import { enqueueMessage } from './enqueue.ts';
import { pauseIfLooping, unpauseAgents } from './loop-breaker.ts';
import { type Recipients, resolveRecipients } from './recipients.ts';
import { isFromUser, type Sender } from './sender.ts';

export interface SendRequest {
  readonly text: string;
  /** Without their `@`. */
  readonly targets: readonly string[];
  readonly intent?: Intent;
  readonly replyTo?: string;
  readonly thread?: string;
  readonly ttlMs?: number;
  readonly attachments?: readonly Attachment[];
  readonly messageType?: string;
  readonly viewing?: MessageData['viewing'];
  /** Runs in the message's transaction, and returns the id of the attached bundle. */
  readonly createBundle?: () => string;
  readonly canBroadcast?: boolean;
  /** The sender waits for the replies, so it is not notified of unanswered requests. */
  readonly isAwaited?: boolean;
}

export interface SendResult {
  readonly id: number;
  /** Base names. */
  readonly recipients: readonly string[];
  readonly mentions: readonly string[];
}

/** Validates and stores a message, and resolves once it is on disk. Idempotent for a given `requestId`. */
export function sendMessage(
  runtime: RuntimeContext,
  sender: Sender,
  request: SendRequest,
  requestId?: string,
): Promise<SendResult> {
  const text = normalizeBody(request.text);
  if (request.thread !== undefined && !/^[\w-]{1,64}$/.test(request.thread)) {
    throw new HcomError(`--thread takes up to 64 letters, digits, '-' and '_', not '${request.thread}'.`);
  }
  return runtime.store.writeDurably(() =>
    runIdempotently(runtime.store, requestId, () => resolveAndEnqueue(runtime, sender, { ...request, text })),
  );
}

/** `sendMessage` inside the caller's own transaction. A rejected `request` writes nothing. */
export function sendInTransaction(
  runtime: RuntimeContext,
  sender: Sender,
  request: Omit<SendRequest, 'thread'>,
): SendResult {
  return resolveAndEnqueue(runtime, sender, { ...request, text: normalizeBody(request.text) });
}

/** Marks the requests that a stored message answers. An ack answers none. */
export function markRequestsAnswered(store: Store, id: number, data: MessageData): void {
  if (data.intent === 'ack' || data.sender_kind !== 'instance') return;
  const requesters = data.mentions.map((name) => (data.delivered_to.includes(name) ? name : `ext_${name}`));
  if (data.reply_to_local === undefined) answerReadRequests(store, requesters, data.from, id);
  else markAnswered(store, { messageId: data.reply_to_local, recipient: data.from }, id);
}

function resolveAndEnqueue(runtime: RuntimeContext, initialSender: Sender, request: SendRequest): SendResult {
  const { store, config } = runtime;
  // The sender may have been renamed while its command read stdin.
  const agent = initialSender.agent && findAgentByKey(store, initialSender.agent.key);
  const sender = agent ? { ...initialSender, agent, from: agent.name } : initialSender;
  const parent = resolveParentMessage(store, request);
  const recipients = resolveRecipients(store, sender, { ...request, parent });
  if (request.isAwaited && recipients.agents.length === 0) {
    throw new HcomError('no agent would get this request, so there is nothing to wait for. Nothing was sent.');
  }
  const data = buildMessageData(sender, request, recipients, parent);
  const isWatched = data.intent === 'request' && !!sender.agent && recipients.route === 'targets' && !request.isAwaited;
  const id = enqueueMessage(store, data, { isWatched });
  if (data.attachments) runtime.onAttachmentsSent?.(runtime, id, data.attachments);
  markRequestsAnswered(store, id, data);
  if (data.thread && recipients.route !== 'thread') {
    joinThread(store, data.thread, [...data.delivered_to, ...(sender.agent ? [sender.from] : [])]);
  }
  if (isFromUser(sender)) unpauseAgents(store, recipients.agents, userName);
  if (data.round && data.intent !== 'ack')
    pauseIfLooping(store, recipients.agents, data.round, config.getNumber('loop_limit'));
  return { id, recipients: data.delivered_to, mentions: data.mentions };
}

function buildMessageData(
  sender: Sender,
  request: SendRequest,
  recipients: Recipients,
  parent: Message | undefined,
): MessageData {
  return {
    from: sender.from,
    via: sender.via,
    text: request.text,
    sender_kind: sender.agent ? 'instance' : 'external',
    scope: recipients.route === 'broadcast' ? 'broadcast' : 'mentions',
    delivered_to: recipients.agents.map(({ name }) => name),
    mentions: recipients.mentions,
    intent: request.intent,
    thread: request.thread ?? parent?.data.thread,
    reply_to: request.replyTo,
    reply_to_local: parent?.id,
    attachments: request.attachments,
    message_type: request.messageType,
    viewing: request.viewing,
    bundle_id: request.createBundle?.(),
    expires_at: request.ttlMs === undefined ? undefined : formatTimestamp(Date.now() + request.ttlMs),
    round: sender.author && (sender.author.chainDepth ?? 0) + 1,
  };
}

function resolveParentMessage(store: Store, { replyTo, intent }: SendRequest): Message | undefined {
  if (replyTo === undefined) {
    if (intent === 'ack') throw new HcomError('an ack needs --reply-to ID, the message that it acknowledges.');
    return undefined;
  }
  const parent = findMessageByReference(store, replyTo);
  if (!parent) throw new HcomError(`there is no message #${replyTo} to reply to. See: hcom events --type message`);
  if (intent === 'ack' && (parent.data.intent === 'ack' || parent.data.intent === 'inform')) {
    throw new HcomError(`#${parent.id} is an ${parent.data.intent}, which needs no ack. Nothing was sent.`);
  }
  return parent;
}

/** `reference` is a local id (`42`), or an id on the device of origin (`42:BOXE`). */
function findMessageByReference(store: Store, reference: string): Message | undefined {
  const [, idText, device] = /^(\d+)(?::(\w+))?$/.exec(reference) ?? [];
  const id = device ? findLocalMessageId(store, device.toUpperCase(), Number(idText)) : idText;
  return id === undefined ? undefined : findMessage(store, Number(id));
}
