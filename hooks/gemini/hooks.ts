import { buildJsonReply } from '../common/hook-reply.ts';
import {
  getRequiredString,
  type HookTable,
  parseByTable,
  parseSessionStart,
  parseToolCall,
} from '../common/hook-table.ts';
import { asObject, asString } from '../common/json.ts';
import { prependSystemPrompt } from '../common/system-prompt.ts';
import type { HookProtocol } from '../hook-event.ts';
import { toolNames } from './names.ts';
import { isSubagentCall } from './subagents.ts';

/**
 * Gemini truncates a tool result, with context, at 40,000 characters, and escaping can quadruple the context's length.
 */
const contextLimit = 8000;

/** After this time Gemini has begun loading the conversation, and its screen shows no prompt until it is done. */
const loadingStartsWithinMs = 2000;

export const hookTable: HookTable = {
  // No `contextLimit`: a resumed or cleared conversation may be initialized after this hook, overwriting its context.
  SessionStart: (payload) => ({
    ...parseSessionStart(payload),
    adapterState: { loadingUntil: `${payload.source === 'resume' ? Date.now() + loadingStartsWithinMs : 0}` },
  }),
  BeforeAgent: (payload) => {
    const text = getRequiredString(payload, 'prompt');
    return { kind: 'prompt', text, isFromUser: true, isDroppedAfter: ['interrupted', 'turn-failed'], contextLimit };
  },
  BeforeTool: (payload) => ({ kind: 'tool-start', call: parseToolCall(toolNames, payload) }),
  AfterTool: (payload) => {
    const { llmContent, error } = asObject(payload.tool_response);
    const results = [
      { call: parseToolCall(toolNames, payload), output: llmContent, isError: error ? true : undefined },
    ];
    return { kind: 'tool-end', results, contextLimit: isSubagentCall(payload) ? 0 : contextLimit };
  },
  Notification: ({ notification_type, details }) =>
    notification_type === 'ToolPermission'
      ? { kind: 'approval', isQuestion: asObject(details).type === 'ask_user' }
      : undefined,
  // No `contextLimit`: Gemini displays a turn continued by this hook as a failed request.
  AfterAgent: ({ prompt_response, stop_hook_active }) => ({
    kind: 'turn-end',
    reply: prompt_response === '[no response text]' ? undefined : asString(prompt_response),
    isContinuation: stop_hook_active === true,
  }),
  // Also fires when Gemini restarts itself, so only process exit shows that the agent has stopped.
  SessionEnd: () => ({ kind: 'session-end', isFinal: false }),
};

export const hooks: HookProtocol = {
  variables: [],
  startsAtLaunch: true,
  parse: (payload) => parseByTable(hookTable, payload),
  reply(event, answer, agentDirectory) {
    if (answer.refusal) return buildJsonReply(event.nativeName, { decision: 'deny', reason: answer.refusal });
    return buildJsonReply(
      event.nativeName,
      { systemMessage: answer.notice || undefined },
      { additionalContext: prependSystemPrompt(event, answer, agentDirectory), tool_input: answer.input },
    );
  },
};
