import type { Caller, CallerProcess } from '../../core/agents/caller.ts';
import { describeAttachments } from '../../core/messaging/attachments.ts';
import type { MessageType } from '../../core/messaging/message-types.ts';
import { errorMessageType, resolveMessageType } from '../../core/messaging/message-types.ts';
import type { Receipt } from '../../core/messaging/receipts.ts';
import { deliverReplies, waitForReplies } from '../../core/messaging/replies.ts';
import type { SendRequest, SendResult } from '../../core/messaging/send.ts';
import { sendMessage } from '../../core/messaging/send.ts';
import type { Sender } from '../../core/messaging/sender.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { WaitOptions } from '../../core/runtime/wait.ts';
import { createBundle } from '../../features/bundles/bundles.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Message, MessageData } from '../../store/messages.ts';

export interface SendInput
  extends Pick<
    SendRequest,
    'targets' | 'text' | 'intent' | 'replyTo' | 'thread' | 'ttlMs' | 'canBroadcast' | 'isAwaited'
  > {
  readonly type?: MessageType;
  readonly viewing?: MessageData['viewing'];
  /** Relative to the caller's working directory. */
  readonly attachmentPaths?: readonly string[];
  readonly bundle?: Parameters<typeof createBundle>[1];
}

/** Who sends, and from which process. A repeated `requestId` sends nothing and returns the first result. */
export interface SendContext {
  readonly caller: Caller;
  readonly sender: Sender;
  readonly origin: CallerProcess;
  readonly requestId?: string;
}

export interface ReplyOutcome {
  readonly requestId: number;
  /** `failed`: a recipient stopped or replied with an error, or the request expired. */
  readonly status: 'answered' | 'timed-out' | 'failed';
  readonly replies: readonly Message[];
  /** The replies that another reader of the sender's mailbox has taken. */
  readonly takenReplies: readonly Message[];
  /** The recipients that have not answered. */
  readonly missing: readonly Receipt[];
  /** A reset has removed the request from the log. */
  readonly isArchived: boolean;
}

interface CollectOptions extends WaitOptions {
  /** Called once for each recipient whose messages are held until the user acts. */
  readonly onBlocked?: (receipt: Receipt) => void;
  /** True if the consumer may not be reading, so that the replies must stay unread. */
  readonly isUnattended?: () => boolean;
}

/** Sends a message with its type, attachments and bundle. */
export async function submitMessage(
  runtime: RuntimeContext,
  { caller, sender, origin, requestId }: SendContext,
  { type, viewing = {}, attachmentPaths, bundle, ...request }: SendInput,
): Promise<SendResult> {
  if (request.isAwaited && (request.intent ?? 'request') !== 'request') {
    throw new HcomError('--wait sends a request. Omit --intent.');
  }
  const typeFields = resolveMessageType(type, viewing, attachmentPaths?.length ?? 0);
  const completeRequest: SendRequest = {
    ...request,
    ...typeFields,
    intent: request.isAwaited ? 'request' : (request.intent ?? typeFields.intent),
    attachments: attachmentPaths && (await describeAttachments(caller, origin, attachmentPaths)),
    createBundle: bundle && (() => createBundle(runtime.store, bundle, { caller, sender, origin })),
  };
  return sendMessage(runtime, sender, completeRequest, requestId);
}

/** Waits for the replies to a request. They count as delivered once `accept` resolves. */
export async function collectReplies(
  runtime: RuntimeContext,
  sender: Sender,
  requestId: number,
  { onBlocked, isUnattended, ...waitOptions }: CollectOptions,
  accept: (outcome: ReplyOutcome) => Promise<void>,
): Promise<ReplyOutcome['status']> {
  const { answers, missing, hasFailed, isArchived } = await waitForReplies(runtime, requestId, waitOptions, onBlocked);
  const hasErrorReply = answers.some(({ data }) => data.message_type === errorMessageType);
  const status = hasFailed || hasErrorReply ? 'failed' : missing.length === 0 ? 'answered' : 'timed-out';
  await deliverReplies(runtime, isUnattended?.() ? undefined : sender.agent, answers, waitOptions.signal, (replies) => {
    const takenReplies = answers.filter((answer) => !replies.includes(answer));
    return accept({ requestId, status, replies, takenReplies, missing, isArchived });
  });
  return status;
}
