import type { Exchange, HookEvent } from '../../../hooks/index.ts';
import { carryOverPrompt, confirmPrompt } from '../messaging/unanswered-prompt.ts';
import { readAgentExchanges } from '../transcripts/transcript.ts';
import type { HookCall } from './step.ts';

/** The dropped prompt is the last exchange, or the one before it if the CLI has saved the new prompt already. */
const searchedExchangeCount = 2;

/**
 * Looks for evidence that the model has the prompt that carried the agent's latest messages. It returns a promise where
 * it may have changed a dropped prompt, so that the later steps read the record again.
 */
export function confirmPromptFromHook(hook: HookCall): Promise<undefined> | undefined {
  const { runtime, agent, event } = hook;
  const prompt = agent.unansweredPrompt;
  if (!prompt || event.subagent) return undefined;
  if (isModelResponse(event)) {
    confirmPrompt(runtime.store, agent);
    return prompt.droppedBy ? Promise.resolve(undefined) : undefined;
  }
  if (event.kind !== 'prompt' || !prompt.droppedBy) return undefined;
  if (!event.keepsRefusedContext) return confirmFromTranscript(hook, prompt.messageIds);
  if (event.conversationId === prompt.conversationId) carryOverPrompt(runtime.store, agent, prompt);
  return Promise.resolve(undefined);
}

function isModelResponse(event: HookEvent): boolean {
  return event.kind === 'turn-end' ? Boolean(event.reply) : event.kind === 'tool-start' || event.kind === 'tool-end';
}

/** No hook reports a response that the user interrupted while it was streamed. */
async function confirmFromTranscript({ runtime, agent }: HookCall, messageIds: readonly number[]): Promise<undefined> {
  const hasLabel = ({ user }: Exchange, id: number): boolean => new RegExp(`^\\[.* #${id}\\] `, 'm').test(user);
  for await (const exchange of readAgentExchanges(runtime, agent, { last: searchedExchangeCount })) {
    const isKept = exchange.action !== '' || exchange.wasInterrupted;
    if (isKept && messageIds.some((id) => hasLabel(exchange, id))) confirmPrompt(runtime.store, agent);
  }
}
