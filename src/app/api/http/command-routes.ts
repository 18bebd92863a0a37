import * as z from 'zod';
import { identifyCaller } from '../../../core/agents/caller.ts';
import { reapDeadAgents } from '../../../core/lifecycle/dead-agents.ts';
import { listAgentOverviews } from '../../../core/lifecycle/overview.ts';
import { toMessageJson } from '../../../core/messaging/envelope.ts';
import { resolveSender } from '../../../core/messaging/sender.ts';
import { formatOverviewsAsJson } from '../../output/agents.ts';
import { formatMissingReplies, formatSendResultAsJson } from '../../output/messages.ts';
import { collectReplies, submitMessage } from '../../use-cases/send.ts';
import { sendRequestShape, toSendInput } from '../common/send-schema.ts';
import { HttpError, type HttpExchange } from './exchange.ts';
import { resolveRequestIdentity } from './request-identity.ts';

const sendBodySchema = z.strictObject({
  ...sendRequestShape,
  from: z.string().optional(),
  wait_seconds: z.number().min(0).max(86_400).optional(),
});

export async function serveSend(exchange: HttpExchange): Promise<void> {
  const { data: sendRequest, error } = sendBodySchema.safeParse(await exchange.readJsonBody());
  if (error)
    throw new HttpError(400, error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
  const { runtime, signal } = exchange;
  const { from, wait_seconds: timeoutSeconds } = sendRequest;
  const { origin, name } = resolveRequestIdentity(exchange);
  const caller = identifyCaller(runtime.store, origin, name);
  const sender = resolveSender(caller, from);
  const isAwaited = timeoutSeconds !== undefined;
  const sent = await submitMessage(runtime, { caller, sender, origin }, { ...toSendInput(sendRequest), isAwaited });
  if (!isAwaited) return exchange.reply(200, formatSendResultAsJson(sent));
  await collectReplies(runtime, sender, sent.id, { timeoutMs: timeoutSeconds * 1000, signal }, (outcome) => {
    const replies = outcome.replies.map(toMessageJson);
    const body = { answered: outcome.status === 'answered', replies, missing: formatMissingReplies(outcome) };
    exchange.reply(200, `${JSON.stringify(body)}\n`);
    return exchange.waitUntilSent();
  });
}

export async function serveList(exchange: HttpExchange): Promise<void> {
  const { runtime } = exchange;
  const { origin, name } = resolveRequestIdentity(exchange);
  // Throws for an unknown name.
  identifyCaller(runtime.store, origin, name);
  exchange.reply(200, formatOverviewsAsJson(listAgentOverviews(runtime.store, await reapDeadAgents(runtime, false))));
}
