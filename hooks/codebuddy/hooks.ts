import { createTurnFailure } from '../common/failures.ts';
import { buildDenial, buildJsonReply } from '../common/hook-reply.ts';
import {
  getRequiredString,
  type HookTable,
  parseByTable,
  parseSessionStart,
  parseToolCall,
  parseTurnEnd,
} from '../common/hook-table.ts';
import { asObject, asString } from '../common/json.ts';
import { prependSystemPrompt } from '../common/system-prompt.ts';
import type { HookProtocol } from '../hook-event.ts';
import { toolNames } from './names.ts';

/** CodeBuddy's own limit is three times this; the lower value keeps a message batch readable. */
const contextLimit = 10_000;

export const hookTable: HookTable = {
  // No `contextLimit`: the first prompt does not wait for this hook.
  SessionStart: parseSessionStart,
  UserPromptSubmit: (payload) => {
    const text = getRequiredString(payload, 'prompt');
    const isFromUser = !payload.is_internal_continuation && !text.startsWith('Stop hook feedback:');
    // Of consecutive failed prompts, it keeps only the context of the first.
    return { kind: 'prompt', text, isFromUser, isDroppedAfter: ['repeated-failure'], contextLimit };
  },
  PreToolUse: (payload) => ({ kind: 'tool-start', call: parseToolCall(toolNames, payload) }),
  PostToolUse: (payload) => {
    const output = payload.tool_response;
    const results = [{ call: parseToolCall(toolNames, payload), output, isError: asObject(output).is_error === true }];
    return { kind: 'tool-end', results, contextLimit };
  },
  PermissionRequest: (payload) => {
    const call = parseToolCall(toolNames, payload);
    return { kind: 'approval', call, isQuestion: call.name === 'AskUserQuestion' };
  },
  Stop: (payload) => {
    const { stop_reason: reason } = payload;
    if (reason === 'failed') return createTurnFailure(asString(payload.last_assistant_message) ?? '');
    if (reason === 'cancelled' || reason === 'interrupted') return { kind: 'interrupted' };
    return { ...parseTurnEnd(payload), contextLimit: reason === 'completed' ? contextLimit : 0 };
  },
  PostCompact: ({ compact_summary }) => ({ kind: 'compact-end', summary: asString(compact_summary) }),
  SessionEnd: ({ reason }) => ({ kind: 'session-end', isFinal: reason === 'prompt_input_exit' }),
};

export const hooks: HookProtocol = {
  variables: [],
  startsAtLaunch: true,
  parse: (payload) => parseByTable(hookTable, payload),
  reply(event, answer, agentDirectory) {
    const { kind, nativeName } = event;
    const noticeFields = { systemMessage: answer.notice || undefined };
    if (kind === 'tool-start') {
      return buildJsonReply(
        nativeName,
        noticeFields,
        answer.refusal ? buildDenial(answer.refusal) : { updatedInput: answer.input },
      );
    }
    const reason = kind === 'turn-end' ? answer.context : answer.refusal;
    if (reason) return buildJsonReply(nativeName, { decision: 'block', reason });
    return buildJsonReply(nativeName, noticeFields, {
      additionalContext: prependSystemPrompt(event, answer, agentDirectory),
    });
  },
};
