import type { Agent } from '../../store/agent-record.ts';
import { findMessage, type Message } from '../../store/messages.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { type WaitOptions, waitForCondition } from '../runtime/wait.ts';
import { deliverSelectedMessages } from './deliver.ts';
import { listReceipts, type Receipt } from './receipts.ts';

export interface Replies {
  /** One for each recipient that answered, oldest first. They are still unread. */
  readonly answers: readonly Message[];
  readonly missing: readonly Receipt[];
  /** A recipient stopped, or the request expired or was archived, before an answer. */
  readonly hasFailed: boolean;
  /** A reset has removed the request from the log. */
  readonly isArchived: boolean;
}

/**
 * Calls `accept` with the replies, under a lease if the sender has a mailbox. A reply that another reader of that
 * mailbox has taken is left out, so that it is printed once.
 */
export async function deliverReplies(
  runtime: RuntimeContext,
  requester: Agent | undefined,
  answers: readonly Message[],
  signal: AbortSignal,
  accept: (available: readonly Message[]) => Promise<void>,
): Promise<void> {
  if (!requester || answers.length === 0) return accept(answers);
  const tryDelivery = async (): Promise<true | undefined> =>
    (await deliverSelectedMessages(runtime.store, requester, answers, accept)) || undefined;
  // The other reader's lease ends by itself after `leaseTimeoutMs`.
  await waitForCondition(runtime, tryDelivery, { timeoutMs: Number.POSITIVE_INFINITY, signal });
}

/** Waits until every recipient has answered or no longer can. Calls `onHeld` once per recipient that needs the user. */
export async function waitForReplies(
  runtime: RuntimeContext,
  requestId: number,
  waitOptions: WaitOptions,
  onHeld: (receipt: Receipt) => void = () => {},
): Promise<Replies> {
  const cannotBeAnswered = ({ hasStopped, state }: Receipt): boolean => hasStopped || state === 'expired';
  const notifiedRecipients = new Set<string>();
  let receipts: Receipt[] = [];
  const isSettled = (): true | undefined => {
    receipts = listReceipts(runtime.store, requestId);
    const pendingReceipts = receipts.filter((receipt) => receipt.state !== 'answered' && !cannotBeAnswered(receipt));
    for (const receipt of pendingReceipts.filter(
      ({ blocker, recipient }) => blocker?.needsUser && !notifiedRecipients.has(recipient),
    )) {
      notifiedRecipients.add(receipt.recipient);
      onHeld(receipt);
    }
    return pendingReceipts.length === 0 || undefined;
  };
  await waitForCondition(runtime, isSettled, waitOptions);
  const answerIds = receipts.flatMap(({ answerId }) => answerId ?? []).sort((a, b) => a - b);
  const missing = receipts.filter(({ state }) => state !== 'answered');
  return {
    answers: answerIds.flatMap((id) => findMessage(runtime.store, id) ?? []),
    missing,
    hasFailed: receipts.length === 0 || missing.some(cannotBeAnswered),
    isArchived: receipts.length === 0,
  };
}
