import { getDisplayName, resolveDisplayName } from '../../core/agents/names.ts';
import { statusIcons } from '../../core/lifecycle/overview.ts';
import { isMailboxLeased, leaseTimeoutMs } from '../../core/messaging/deliver.ts';
import { getDeliveryBlocker } from '../../core/messaging/delivery-blocker.ts';
import { formatPlainMessage, formatPlainMessages, toMessageJson } from '../../core/messaging/envelope.ts';
import type { Receipt } from '../../core/messaging/receipts.ts';
import { describeReceipt } from '../../core/messaging/receipts.ts';
import type { SendResult } from '../../core/messaging/send.ts';
import type { Sender } from '../../core/messaging/sender.ts';
import { stringifySorted } from '../../lib/text/json.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import type { Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import type { ReplyOutcome } from '../use-cases/send.ts';

export interface TextOutput {
  readonly stdout: string;
  readonly stderr: string;
}

const maxNamedRecipients = 10;

/** Separates a command's own output from the unread messages that follow it. */
export const unreadHeading = `\n${'─'.repeat(40)}\n[hcom]\n${'─'.repeat(40)}\n`;

export function formatMessagesAsJsonLines(messages: readonly Message[]): string {
  return messages.map((message) => `${stringifySorted(toMessageJson(message))}\n`).join('');
}

export function formatReceivedMessages(store: Store, messages: readonly Message[], agent: Agent): string {
  return `${formatPlainMessages(store, messages, getDisplayName(agent))}\n`;
}

export function formatAddressees(store: Store, { data: { scope, mentions } }: Message): string {
  return scope === 'broadcast' ? 'all' : mentions.map((name) => resolveDisplayName(store, name)).join(', ');
}

export function formatSendResultAsJson({ id, recipients }: SendResult): string {
  return `${stringifySorted({ id, delivered_to: recipients })}\n`;
}

/** Names the recipients, and on stderr those for whom the message is held. */
export function formatSendResult(store: Store, { recipients, mentions }: SendResult): TextOutput {
  if (recipients.length > maxNamedRecipients) return { stdout: `Sent to ${recipients.length} agents\n`, stderr: '' };
  const agents = recipients.flatMap((name) => findAgent(store, name) ?? []);
  const names = agents.map((agent) => `${statusIcons[agent.status.value]} ${getDisplayName(agent)}`);
  const externalNames = mentions.filter((name) => agents.length === 0 && !findAgent(store, name));
  const heldLines = agents.map((agent) => {
    const blocker = getDeliveryBlocker(agent);
    return blocker.needsUser ? `Held for ${getDisplayName(agent)}: ${blocker.explanation}.\n` : '';
  });
  return {
    stdout: `Sent to: ${[...names, ...externalNames].join(', ') || 'nobody'}\n`,
    stderr: heldLines.join(''),
  };
}

export function formatReplies(store: Store, sender: Sender, outcome: ReplyOutcome): TextOutput {
  const recipient = sender.agent ? getDisplayName(sender.agent) : sender.from;
  const notes = [
    ...outcome.takenReplies.map(
      ({ id }) => `Reply #${id} went to another reader of ${recipient}. See: hcom inbox ${id}`,
    ),
    ...formatMissingReplies(outcome),
  ];
  return {
    stdout: outcome.replies.map((reply) => `${formatPlainMessage(store, reply, recipient)}\n`).join(''),
    stderr: notes.map((note) => `${note}\n`).join(''),
  };
}

export function formatMissingReplies({ requestId, missing, isArchived }: ReplyOutcome): string[] {
  if (isArchived) return [`No reply to #${requestId}: the log was reset.`];
  return missing.map((receipt) => `No reply to #${requestId} from ${formatRecipientState(receipt)}`);
}

export function formatRecipientState(receipt: Receipt): string {
  return `${receipt.recipient}: ${receipt.hasStopped ? 'stopped' : describeReceipt(receipt)}`;
}

/** Says why a reader got nothing from a mailbox that is not empty. */
export function formatBlockedMailboxNote(store: Store, { name }: Agent): string | undefined {
  const agent = findAgent(store, name);
  if (agent?.isPaused && findFirstUnreadId(store, name) !== undefined)
    return `[the mail of ${name} is held: ${getDeliveryBlocker(agent).explanation}]\n`;
  if (!isMailboxLeased(store, name)) return undefined;
  return `[another reader is printing the mail of ${name}; its lease ends within ${leaseTimeoutMs / 1000}s]\n`;
}
