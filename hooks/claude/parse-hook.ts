import { basename, resolve } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import type { AdapterState } from '../agent-cli.ts';
import type { HookTable } from '../common/hook-table.ts';
import {
  getRequiredString,
  parseByTable,
  parseSessionStart,
  parseToolCall,
  parseTurnEnd,
} from '../common/hook-table.ts';
import { asNumber, asObject, asObjectArray, asString, type JsonObject } from '../common/json.ts';
import type { HookEvent, HookEventBody, ToolResult } from '../hook-event.ts';
import { unwrapWakePrompt, watchedFileName } from './file-watch-wake.ts';
import { configDirectoryKey } from './inbox.ts';
import { toolNames } from './names.ts';

export const socketVariable = 'CLAUDE_CODE_MESSAGING_SOCKET';

/** Claude Code replaces longer context with a preview and a file path. */
const contextLimit = 10_000;

export const hookTable: HookTable = {
  SessionStart: (payload) => ({ ...parseSessionStart(payload), contextLimit }),
  UserPromptSubmit: (payload) => ({ ...parsePrompt(getRequiredString(payload, 'prompt')), contextLimit }),
  PreToolUse: (payload) => ({ kind: 'tool-start', call: parseToolCall(toolNames, payload), contextLimit }),
  // Unlike PostToolUse, this also fires after a failed tool call.
  PostToolBatch: ({ tool_calls, cwd }) => ({
    kind: 'tool-end',
    results: asObjectArray(tool_calls).map((entry) => parseToolResult({ ...entry, cwd })),
    deletedTasks: asObjectArray(tool_calls).flatMap(listDeletedTaskIds),
    contextLimit,
  }),
  PermissionRequest: (payload) => ({
    kind: 'approval',
    call: parseToolCall(toolNames, payload),
    isQuestion: payload.tool_name === 'AskUserQuestion',
  }),
  Stop: (payload) => ({ ...parseTurnEnd(payload), runningSubagents: listBackgroundTaskIds(payload), contextLimit }),
  Interrupt: () => ({ kind: 'interrupted' }),
  StopFailure: (payload) => ({
    kind: 'turn-failed',
    error: asString(payload.last_assistant_message) ?? asString(payload.error) ?? 'unknown',
    isUsageLimit: payload.error === 'rate_limit' || payload.error === 'billing_error',
  }),
  FileChanged: (payload) =>
    basename(getRequiredString(payload, 'file_path')) === watchedFileName ? { kind: 'wake-check' } : undefined,
  PreCompact: () => ({ kind: 'compact-start', contextLimit }),
  PostCompact: (payload) => ({ kind: 'compact-end', summary: asString(payload.compact_summary) }),
  TaskCreated: (payload) => parseTask(payload, false),
  TaskCompleted: (payload) => parseTask(payload, true),
  SubagentStart: () => ({ kind: 'subagent-start', contextLimit }),
  // Claude Code's internal summary and suggestion subagents fire this without `agent_type` or a SubagentStart.
  SubagentStop: (payload) => (payload.agent_type ? { kind: 'subagent-end', contextLimit } : undefined),
  SessionEnd: ({ reason }) => ({ kind: 'session-end', isFinal: reason !== 'clear' && reason !== 'resume' }),
};

/** Events that record the inbox. Stop is included because it is the first of them for an agent that joins mid-turn. */
const inboxStateEvents = ['SessionStart', 'UserPromptSubmit', 'Stop'];

export function parseHook(input: unknown, env: Environment): HookEvent | undefined {
  const event = parseByTable(hookTable, input);
  if (!event) return undefined;
  const payload = asObject(input);
  return {
    ...event,
    effort: asString(asObject(payload.effort).level),
    contextWindow: asNumber(asObject(payload.context_window).context_window_size) || undefined,
    adapterState: inboxStateEvents.includes(event.nativeName) ? buildInboxState(payload, env) : undefined,
  };
}

function buildInboxState(
  { cwd, transcript_path, permission_mode, hook_event_name }: JsonObject,
  env: Environment,
): AdapterState {
  // A hook call over HTTP has no environment, so keep the socket path recorded at SessionStart.
  const inbox = env[socketVariable] ?? (hook_event_name === 'SessionStart' ? '' : undefined);
  return {
    ...(inbox !== undefined && { inbox }),
    directory: asString(cwd) ?? '/',
    [configDirectoryKey]: resolve(asString(transcript_path) ?? '/', '../../..'),
    ...(permission_mode === 'bypassPermissions' && { mayBypass: 'yes' }),
  };
}

function parsePrompt(text: string): HookEventBody {
  const isFromUser = !text.startsWith('<task-notification>');
  // Esc moves a typed prompt back to the input box. Only a wake from the inbox ends with whitespace.
  const isTyped = isFromUser && !/^<hcom>\s+$/.test(text);
  return {
    kind: 'prompt',
    text: unwrapWakePrompt(text),
    isFromUser,
    ...(isTyped && { isDroppedAfter: ['interrupted'] }),
  };
}

function parseToolResult(entry: JsonObject): ToolResult {
  const output = entry.tool_response;
  const hasFailed = typeof output === 'string' && /^(Exit code [1-9]|<tool_use_error>)/.test(output);
  return { call: parseToolCall(toolNames, entry), output, isError: hasFailed || undefined };
}

function listBackgroundTaskIds({ background_tasks }: JsonObject): string[] | undefined {
  return Array.isArray(background_tasks) ? asObjectArray(background_tasks).map(({ id }) => String(id)) : undefined;
}

function listDeletedTaskIds({ tool_name, tool_input }: JsonObject): string[] {
  const { taskId, status } = asObject(tool_input);
  return tool_name === 'TaskUpdate' && status === 'deleted' ? [String(taskId)] : [];
}

function parseTask(payload: JsonObject, isDone: boolean): HookEventBody {
  return {
    kind: 'task',
    id: getRequiredString(payload, 'task_id'),
    subject: asString(payload.task_subject) ?? '',
    isDone,
  };
}
