import type { Caller } from '../../core/agents/caller.ts';
import { createBulkReader } from '../../core/lifecycle/listen.ts';
import { deliverMessages, type MailboxReader } from '../../core/messaging/deliver.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import type { Message } from '../../store/messages.ts';
import { formatMessagesAsJsonLines, formatReceivedMessages, unreadHeading } from '../output/messages.ts';
import { findPullingReader } from '../use-cases/inbox.ts';
import type { CommandContext } from './context.ts';

/** Creates a reader that prints the agent's messages on the caller's stdout as the command's final output. */
export function createStdoutReader(
  context: CommandContext,
  agent: Agent,
  { json = false, heading = '' } = {},
): MailboxReader {
  const formatAsText = (messages: readonly Message[]): string =>
    heading + formatReceivedMessages(context.runtime.store, messages, agent);
  return createBulkReader(json ? formatMessagesAsJsonLines : formatAsText, ({ text }) =>
    context.writeAndFlush({ stdout: text, exitCode: 0 }),
  );
}

/** Prints unread messages after a command's output, for an agent that cannot be woken, unless nothing reads it. */
export async function appendUnreadMessages(context: CommandContext, caller: Caller): Promise<void> {
  const agent = findPullingReader(caller);
  const { store } = context.runtime;
  if (!agent || findFirstUnreadId(store, agent.name) === undefined || (await context.isStdoutDiscarded?.())) return;
  await deliverMessages(store, agent, createStdoutReader(context, agent, { heading: unreadHeading }));
}
