import type { Usage } from '../../../hooks/index.ts';
import { getErrorCode } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import {
  type ConversationRecord,
  findConversation,
  findStreamedUsage,
  listAgentConversations,
} from '../../store/conversations.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { openTranscript } from './transcript.ts';

export interface AgentUsage extends Usage {
  /** The fraction of the context window in use, from 0 to 1. */
  readonly contextFill?: number;
}

export const zeroUsage: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, reasoningTokens: 0 };

/** Sums the usage of all conversations, and adds the current one's context usage. Undefined if there are none. */
export async function readAgentUsage(runtime: RuntimeContext, agent: Agent): Promise<AgentUsage | undefined> {
  const conversations = listAgentConversations(runtime.store, agent.name);
  if (conversations.length === 0) return undefined;
  const usages: Usage[] = [];
  for (const conversation of conversations) usages.push(await readConversationUsage(runtime, conversation));
  const current = usages[conversations.findIndex(({ id }) => id === agent.conversationId)];
  return { ...sumUsage(usages), ...getContextUsage(agent, current) };
}

/** Reads `contextFill` from the current transcript only. Undefined if the CLI does not report it. */
export async function readContextFill(runtime: RuntimeContext, agent: Agent): Promise<number | undefined> {
  const conversation = agent.conversationId && findConversation(runtime.store, agent.conversationId);
  return conversation
    ? getContextUsage(agent, await readConversationUsage(runtime, conversation)).contextFill
    : undefined;
}

/** Prefers the transcript, and falls back to print mode's streamed usage. The cost is the larger of the two. */
export async function readConversationUsage(
  runtime: RuntimeContext,
  conversation: Omit<ConversationRecord, 'agent'>,
): Promise<Usage> {
  const transcript = await openTranscript(runtime, conversation);
  const saved = await transcript?.reader.readUsage(transcript.source).catch((error) => {
    if (getErrorCode(error) !== 'ENOENT') throw error;
    return undefined;
  });
  const streamed = findStreamedUsage(runtime.store, conversation.id);
  const costs = [saved?.costUsd, streamed?.costUsd].filter((cost) => cost !== undefined);
  return { ...(saved ?? streamed ?? zeroUsage), costUsd: costs.length > 0 ? Math.max(...costs) : undefined };
}

/** `costUsd` sums the defined costs, and is undefined if there are none. */
export function sumUsage(usages: readonly Usage[]): Usage {
  const sumField = (key: keyof Usage): number => usages.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  return {
    inputTokens: sumField('inputTokens'),
    cachedTokens: sumField('cachedTokens'),
    outputTokens: sumField('outputTokens'),
    reasoningTokens: sumField('reasoningTokens'),
    costUsd: usages.some(({ costUsd }) => costUsd !== undefined) ? sumField('costUsd') : undefined,
  };
}

function getContextUsage(agent: Agent, usage: Usage | undefined): Partial<AgentUsage> {
  const { contextTokens, contextWindow = agent.contextWindow } = usage ?? {};
  const contextFill = contextTokens && contextWindow ? Math.min(1, contextTokens / contextWindow) : undefined;
  return { contextTokens, contextWindow, contextFill };
}
