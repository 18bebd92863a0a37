import * as z from 'zod';
import { requireReader } from '../../../core/agents/caller.ts';
import { createBulkReader, listenForMessages } from '../../../core/lifecycle/listen.ts';
import type { MailboxReader } from '../../../core/messaging/deliver.ts';
import { deliverMessages } from '../../../core/messaging/deliver.ts';
import { formatPlainMessage } from '../../../core/messaging/envelope.ts';
import { resolveSender } from '../../../core/messaging/sender.ts';
import {
  formatAddressees,
  formatBlockedMailboxNote,
  formatReceivedMessages,
  formatReplies,
  formatSendResult,
  unreadHeading,
} from '../../output/messages.ts';
import { findPullingReader, requireMessage, toListenTimeoutMs } from '../../use-cases/inbox.ts';
import { collectReplies, submitMessage } from '../../use-cases/send.ts';
import { sendRequestShape, toSendInput } from '../common/send-schema.ts';
import type { Tool, ToolContext } from './tool.ts';
import { additiveAnnotations, defineTool, secondsSchema } from './tool.ts';

/** Many clients cancel a call after a minute. */
const defaultAskSeconds = 50;

export const messageTools: Readonly<Record<string, Tool>> = {
  send: defineTool({
    description: 'Send a message. To answer one, give reply_to and no recipient.',
    annotations: additiveAnnotations,
    shape: sendRequestShape,
    async run(context, fields) {
      const { runtime, caller, origin } = context;
      const sent = await submitMessage(runtime, { caller, origin, sender: resolveSender(caller) }, toSendInput(fields));
      const { stdout, stderr } = formatSendResult(runtime.store, sent);
      const text = stdout + stderr;
      const agent = findPullingReader(caller);
      // The message is stored, so an error here must not make the client send it again.
      if (agent)
        await deliverMessages(runtime.store, agent, createToolReader(context, text + unreadHeading)).catch(() => {});
      return { text };
    },
  }),
  ask: defineTool({
    description: 'Send a request and wait for its answers. One that comes later arrives as mail.',
    annotations: additiveAnnotations,
    shape: {
      ...z.object(sendRequestShape).omit({ intent: true }).shape,
      wait_seconds: secondsSchema.default(defaultAskSeconds),
    },
    async run({ runtime, caller, origin, signal, deliver }, fields) {
      const sender = resolveSender(caller);
      const { id } = await submitMessage(
        runtime,
        { caller, origin, sender },
        { ...toSendInput(fields), isAwaited: true },
      );
      await collectReplies(runtime, sender, id, { timeoutMs: fields.wait_seconds * 1000, signal }, (outcome) => {
        const { stdout, stderr } = formatReplies(runtime.store, sender, outcome);
        return deliver({ text: stdout + stderr, isError: outcome.status === 'failed' });
      });
      return undefined;
    },
  }),
  inbox: defineTool({
    description: 'Take your unread mail, or wait for some. With an id, show that message again.',
    annotations: additiveAnnotations,
    shape: { wait_seconds: secondsSchema.default(0), id: z.int().min(1).optional() },
    async run(context, { wait_seconds: timeoutSeconds, id }) {
      const { runtime, caller, signal } = context;
      const { store } = runtime;
      if (id) {
        const message = requireMessage(store, id);
        return { text: formatPlainMessage(store, message, formatAddressees(store, message)) };
      }
      const agent = requireReader(caller);
      const waitOptions = { timeoutMs: toListenTimeoutMs(timeoutSeconds), signal };
      const outcome = await listenForMessages(runtime, agent, createToolReader(context), waitOptions);
      if (outcome === 'stopped') return { text: `[${agent.name} was stopped]` };
      return outcome
        ? undefined
        : { text: formatBlockedMailboxNote(store, agent) ?? `[no mail after ${timeoutSeconds}s]` };
    },
  }),
};

function createToolReader({ runtime, agent, deliver }: ToolContext, heading = ''): MailboxReader {
  return createBulkReader(
    (messages) => heading + formatReceivedMessages(runtime.store, messages, agent),
    ({ text }) => deliver({ text }),
  );
}
