import { normalizeApprovedCommand } from '../common/approved-call.ts';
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
import { asObject, asString, isJsonObject, type JsonObject } from '../common/json.ts';
import { prependSystemPrompt } from '../common/system-prompt.ts';
import type { HookAnswer, HookEvent, HookEventBody, HookProtocol } from '../hook-event.ts';
import { toolNames } from './names.ts';

export const approvedVariable = 'HOOK_APPROVED';

/** Copilot truncates context after a tool call at 10 KiB, and a character can take three bytes. */
const [contextLimit, toolContextLimit] = [10_000, 3300];

export const hookTable: HookTable = {
  SessionStart: (payload) => ({ ...parseSessionStart(payload), contextLimit }),
  UserPromptSubmit: (payload) => {
    const text = getRequiredString(payload, 'prompt');
    // Context that continued a turn is reported again as a prompt.
    return {
      kind: 'prompt',
      text,
      isFromUser: !/^<hcom./s.test(text) || text === '<hcom>',
      isDroppedAfter: ['interrupted'],
      contextLimit,
    };
  },
  PreToolUse: (payload) => ({ kind: 'tool-start', call: parseToolCall(toolNames, payload) }),
  PostToolUse: (payload) => ({ ...parseToolEnd(payload), contextLimit: toolContextLimit }),
  PostToolUseFailure: parseToolEnd,
  // PermissionRequest is unsuitable: it also fires when a rule decides without a dialog.
  Notification: ({ notification_type: type }) =>
    type === 'permission_prompt' || type === 'elicitation_dialog'
      ? { kind: 'approval', isQuestion: type === 'elicitation_dialog' }
      : undefined,
  Stop: (payload) => ({ ...parseTurnEnd(payload), contextLimit }),
  ErrorOccurred: ({ error, error_context }) =>
    error_context === 'model_call' ? createTurnFailure(asString(asObject(error).message) ?? '') : undefined,
  // `reason` is the same for /clear and for exit.
  SessionEnd: () => ({ kind: 'session-end', isFinal: false }),
};

export const hooks: HookProtocol = {
  variables: [approvedVariable],
  startsAtLaunch: false,
  parse(input, env) {
    // A subagent has its own `session_id`, and a notification uses `sessionId` instead.
    const { parent_agent_id, session_id, sessionId } = asObject(input);
    const payload = isJsonObject(input) ? { ...input, session_id: parent_agent_id ?? session_id ?? sessionId } : input;
    const event = parseByTable(hookTable, payload);
    if (event?.subagent && event.kind !== 'tool-start' && event.kind !== 'tool-end') return undefined;
    return event && { ...event, replyState: { approved: env[approvedVariable] } };
  },
  reply(event, answer, agentDirectory) {
    const { stdout = '' } = buildJsonReply(event.nativeName, ...buildDecision(event, answer, agentDirectory));
    const progress = answer.notice ? `${JSON.stringify({ type: 'progress', message: answer.notice })}\n` : '';
    return progress || stdout ? { stdout: progress + stdout } : {};
  },
};

function parseToolEnd(payload: JsonObject): HookEventBody {
  const output = payload.error ?? asObject(payload.tool_result).text_result_for_llm;
  const isError = payload.error !== undefined || /completed with exit code [1-9]\d*>$/.test(asString(output) ?? '');
  return { kind: 'tool-end', results: [{ call: parseToolCall(toolNames, payload), output, isError }] };
}

function buildDecision(event: HookEvent, answer: HookAnswer, agentDirectory: string): [JsonObject, JsonObject?] {
  if (event.kind !== 'tool-start') {
    const reason = event.kind === 'turn-end' ? answer.context : answer.refusal;
    return [
      reason
        ? { decision: 'block', reason }
        : { additionalContext: prependSystemPrompt(event, answer, agentDirectory) },
    ];
  }
  if (answer.refusal) return [{}, buildDenial(answer.refusal)];
  // Copilot's rules cannot distinguish `hcom send` from `hcom kill`, so the hook approves the call.
  const input = asObject(answer.input ?? event.call.input);
  const approved = event.replyState?.approved?.split(',').filter(Boolean) ?? [];
  const command = event.call.command && normalizeApprovedCommand(asString(input.command) ?? '', approved);
  if (!command) return [{}, { updatedInput: answer.input }];
  return [{}, { permissionDecision: 'allow', updatedInput: { ...input, command } }];
}
