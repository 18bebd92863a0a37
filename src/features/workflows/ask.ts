import { getDisplayName } from '../../core/agents/names.ts';
import { describeStatus } from '../../core/lifecycle/overview.ts';
import { getDeliveryBlocker } from '../../core/messaging/delivery-blocker.ts';
import { describeReceipt, listReceipts, type Receipt } from '../../core/messaging/receipts.ts';
import { sendMessage } from '../../core/messaging/send.ts';
import type { Sender } from '../../core/messaging/sender.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { type WaitOptions, waitForCondition } from '../../core/runtime/wait.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { listDeliveries } from '../../store/deliveries.ts';
import { findMessage } from '../../store/messages.ts';
import { removeControlCharacters } from './prompt-text.ts';

export interface WorkflowRequest {
  readonly sender: Sender;
  readonly agent: Agent;
  readonly text: string;
  readonly thread: string;
  reportProgress(text: string): void;
}

const replyInstructions = 'Send your whole answer as one reply to this request. Nothing else that you write is read.';

/** Sends `request` and returns the answer's text. Throws if the agent stops first, and with exit code 2 on timeout. */
export async function askAgent(
  runtime: RuntimeContext,
  request: WorkflowRequest,
  waitOptions: WaitOptions,
): Promise<string> {
  const { store } = runtime;
  const { sender, agent, thread, reportProgress } = request;
  const name = getDisplayName(agent);
  const reloadAgent = (): Agent => findAgent(store, agent.name) ?? agent;
  if (reloadAgent().stoppedAt) throw createStoppedError(reloadAgent());
  const sendOptions = { targets: [agent.name], thread, ttlMs: waitOptions.timeoutMs };
  const text = `${removeControlCharacters(request.text)}\n\n${replyInstructions}`;
  const { id } = await sendMessage(runtime, sender, { ...sendOptions, text, intent: 'request', isAwaited: true });
  reportProgress(`Asked ${name} (#${id})`);

  let reminderId: number | undefined;
  let blocker: string | undefined;
  const checkForAnswer = async (): Promise<string | undefined> => {
    const answerId = listReceipts(store, id)[0]?.answerId;
    if (answerId !== undefined) return findMessage(store, answerId)?.data.text.trim();
    const currentAgent = reloadAgent();
    if (currentAgent.stoppedAt) throw createStoppedError(currentAgent);
    const previousBlocker = blocker;
    blocker = describeBlocker(currentAgent);
    if (blocker && blocker !== previousBlocker)
      reportProgress(`${name} needs you: ${blocker}. See: hcom attach ${agent.name}`);
    // Models often print the answer in their own pane instead of sending it.
    if (reminderId === undefined && hasIdledSinceReading(runtime, currentAgent, id)) {
      const reminder = `Request #${id} has no answer yet. Send it now, with --reply-to ${id}.`;
      reminderId = (await sendMessage(runtime, sender, { ...sendOptions, text: reminder })).id;
      reportProgress(`Reminded ${name}, which ended its turn without answering`);
    }
    return undefined;
  };
  const answer = await waitForCondition(runtime, checkForAnswer, waitOptions);
  if (answer !== undefined) return answer;
  throw createTimeoutError(reloadAgent(), listReceipts(store, id)[0], waitOptions);
}

function describeBlocker(agent: Agent): string | undefined {
  if (agent.status.value === 'blocked') return `it is ${describeStatus(agent)}`;
  const { needsUser, explanation } = getDeliveryBlocker(agent);
  return needsUser ? explanation : undefined;
}

function hasIdledSinceReading(
  { store }: RuntimeContext,
  { status, statusAt, deliveryMode }: Agent,
  requestId: number,
): boolean {
  const readAt = listDeliveries(store, requestId)[0]?.deliveredAt ?? Number.POSITIVE_INFINITY;
  return deliveryMode === 'hooks' && status.value === 'listening' && statusAt > readAt;
}

function createStoppedError(agent: Agent): HcomError {
  const { context, detail } = agent.status;
  return new HcomError(`${getDisplayName(agent)} stopped before it answered: ${detail ?? context}`);
}

function createTimeoutError(agent: Agent, receipt: Receipt | undefined, { timeoutMs }: WaitOptions): HcomError {
  const requestState = receipt?.state === 'delivered' ? describeReceipt(receipt) : 'not read';
  return new HcomError(
    `${getDisplayName(agent)} did not answer within ${timeoutMs / 1000}s (request ${requestState}; the agent is ` +
      `${describeStatus(agent)}). Increase --timeout.`,
    { exitCode: 2 },
  );
}
