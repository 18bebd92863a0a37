// A hook's reply is not proof that the model has its context: another hook can refuse the prompt, and some CLIs remove
// a prompt whose turn was cancelled or failed. Until the model responds, the agent's record lists what the prompt carried.
import type { Agent, Status, UnansweredPrompt } from '../../store/agent-record.ts';
import { usageLimitContext } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import { markDelivered, markUnread } from '../../store/delivery-transitions.ts';
import type { Store } from '../../store/store.ts';
import { setUnansweredPrompt } from '../agents/transitions.ts';

type CarriedContext = Pick<UnansweredPrompt, 'messageIds' | 'hasInstructions' | 'conversationId' | 'isDroppedAfter'>;

const firstRetryMs = 3000;
const maxRetryMs = 600_000;

export function recordPromptContext(store: Store, agent: Agent, carried: CarriedContext): void {
  const previous = agent.unansweredPrompt;
  // A CLI reports a prompt that is typed during a turn at once, while the first one may still be unanswered.
  const earlier = previous?.droppedBy ? undefined : previous;
  const messageIds = [...(earlier?.messageIds ?? []), ...carried.messageIds];
  const hasInstructions = carried.hasInstructions || earlier?.hasInstructions === true;
  const prompt = { ...carried, messageIds, hasInstructions, failureCount: previous?.failureCount ?? 0 };
  setUnansweredPrompt(store, agent, messageIds.length > 0 || hasInstructions ? prompt : undefined);
}

/** Records evidence that the model has the prompt. It overrides an earlier conclusion that the prompt was dropped. */
export function confirmPrompt(store: Store, agent: Agent): void {
  const prompt = agent.unansweredPrompt;
  if (!prompt) return;
  store.write(() => {
    const messageIds = prompt.droppedBy ? prompt.messageIds : [];
    for (const messageId of messageIds) markDelivered(store, { messageId, recipient: agent.name });
    setUnansweredPrompt(store, agent, undefined);
  });
}

/** Records that the context of a refused prompt goes with the prompt that follows it, which may be refused too. */
export function carryOverPrompt(store: Store, agent: Agent, prompt: UnansweredPrompt): void {
  store.write(() => {
    confirmPrompt(store, agent);
    setUnansweredPrompt(store, agent, { ...prompt, droppedBy: undefined });
  });
}

/** Makes the prompt's messages unread again if `status` ends its turn in a way that dropped it. */
export function settlePrompt(store: Store, agent: Agent, status: Status): void {
  const prompt = agent.unansweredPrompt;
  const ending = prompt && !prompt.droppedBy ? getTurnEnding(status) : undefined;
  if (!prompt || !ending) return;
  if (ending !== 'refused' && !prompt.isDroppedAfter.includes(ending)) {
    confirmPrompt(store, agent);
    return;
  }
  for (const messageId of prompt.messageIds) markUnread(store, { messageId, recipient: agent.name });
  const failureCount = ending === 'turn-failed' ? prompt.failureCount + 1 : 0;
  setUnansweredPrompt(store, agent, { ...prompt, droppedBy: ending, failureCount });
}

/**
 * Whether a wake would only repeat a dropped prompt. After a refusal or a cancellation it takes a prompt or a new
 * message to deliver those again. After a failure they are retried with exponential backoff.
 */
export function wouldRepeatDroppedPrompt(store: Store, run: Agent): boolean {
  const { unansweredPrompt: prompt, name, statusAt } = findLiveRun(store, run) ?? run;
  if (!prompt?.droppedBy) return false;
  const afterId = Math.max(0, ...prompt.messageIds);
  if (findFirstUnreadId(store, name, { wakingOnly: true, afterId }) !== undefined) return false;
  const retryDelayMs = Math.min(firstRetryMs * 2 ** (prompt.failureCount - 1), maxRetryMs);
  return prompt.droppedBy !== 'turn-failed' || Math.abs(Date.now() - statusAt) < retryDelayMs;
}

/** A turn that ends with a response has confirmed its prompt before this is called. */
function getTurnEnding({ value, context }: Status): UnansweredPrompt['droppedBy'] {
  if (context === usageLimitContext) return 'turn-failed';
  if (value !== 'listening' || context === 'start') return undefined;
  if (context === 'pty:recovered') return 'refused';
  return context === 'interrupted' ? context : 'turn-failed';
}
