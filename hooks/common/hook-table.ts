// Parses hook payloads in Claude Code's format, which Codex, Gemini, Copilot and CodeBuddy also use.
import type { HookEvent, HookEventBody, HookMetadata, ToolCall } from '../hook-event.ts';
import { asString, isJsonObject, type JsonObject } from './json.ts';
import { createToolCall, type ToolNames } from './tool-calls.ts';

/** Payload parsers by native event name. `contextLimit` defaults to 0, meaning that the hook accepts no context. */
export type HookTable = Readonly<
  Record<string, (payload: JsonObject) => (HookEventBody & Partial<HookMetadata>) | undefined>
>;

const sources = ['resume', 'fork', 'clear', 'compact'] as const;

export function parseByTable(table: HookTable, payload: unknown): HookEvent | undefined {
  if (!isJsonObject(payload) || typeof payload.hook_event_name !== 'string') {
    throw new Error('expected a hook payload: a JSON object with hook_event_name');
  }
  const nativeName = payload.hook_event_name;
  const payloadEvent = Object.hasOwn(table, nativeName) ? table[nativeName]?.(payload) : undefined;
  return payloadEvent && { contextLimit: 0, ...parseMetadata(payload), ...payloadEvent, nativeName };
}

export function getRequiredString(payload: JsonObject, field: string): string {
  const value = asString(payload[field]);
  if (value === undefined) throw new Error(`expected a string in the hook payload's ${field}`);
  return value;
}

export function parseToolCall(names: ToolNames, payload: JsonObject): ToolCall {
  const name = getRequiredString(payload, 'tool_name');
  return createToolCall(names, payload.tool_use_id, name, payload.tool_input, asString(payload.cwd) ?? '/');
}

export function parseSessionStart(payload: JsonObject): HookEventBody {
  return { kind: 'session-start', source: sources.find((source) => source === payload.source) ?? 'startup' };
}

export function parseTurnEnd(payload: JsonObject): HookEventBody {
  const reply = asString(payload.last_assistant_message);
  return { kind: 'turn-end', reply, isContinuation: payload.stop_hook_active === true };
}

function parseMetadata(payload: JsonObject): Partial<HookMetadata> {
  const subagentId = asString(payload.agent_id);
  return {
    conversationId: getRequiredString(payload, 'session_id'),
    transcriptPath: subagentId ? undefined : asString(payload.transcript_path),
    directory: asString(payload.cwd),
    model: asString(payload.model),
    permissionMode: asString(payload.permission_mode),
    subagent: subagentId ? { id: subagentId, type: asString(payload.agent_type) ?? '' } : undefined,
  };
}
