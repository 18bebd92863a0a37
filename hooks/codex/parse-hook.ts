import type { Environment } from '../../src/lib/process/environment.ts';
import type { HookTable } from '../common/hook-table.ts';
import {
  getRequiredString,
  parseByTable,
  parseSessionStart,
  parseToolCall,
  parseTurnEnd,
} from '../common/hook-table.ts';
import type { HookEvent } from '../hook-event.ts';
import { getTranscriptHome, toolNames } from './names.ts';
import { isSideChat } from './side-chat.ts';

/** Set for an agent that was launched with no sandbox. */
export const unsandboxedVariable = 'HCOM_CODEX_UNSANDBOXED';

/** Events whose hooks can add context. Our hook entries disable Codex's size limit for them. */
export const contextEvents = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'];

/** Not a limit of Codex: it keeps a message batch readable. */
const contextLimit = 10_000;
/** A Stop hook's `reason` is always limited to 10,000 bytes, and a character can take three bytes. */
const reasonLimit = 3300;

export const hookTable: HookTable = {
  SessionStart: parseSessionStart,
  UserPromptSubmit: (payload) => ({
    kind: 'prompt',
    text: getRequiredString(payload, 'prompt'),
    isFromUser: true,
    keepsRefusedContext: true,
  }),
  PreToolUse: (payload) => ({ kind: 'tool-start', call: parseToolCall(toolNames, payload) }),
  PostToolUse: (payload) => ({
    kind: 'tool-end',
    results: [{ call: parseToolCall(toolNames, payload), output: payload.tool_response }],
  }),
  PermissionRequest: (payload) => ({ kind: 'approval', call: parseToolCall(toolNames, payload), isQuestion: false }),
  Stop: (payload) => ({ ...parseTurnEnd(payload), contextLimit: reasonLimit }),
  Interrupt: () => ({ kind: 'interrupted' }),
  PreCompact: () => ({ kind: 'compact-start' }),
  PostCompact: () => ({ kind: 'compact-end' }),
  SubagentStart: () => ({ kind: 'subagent-start' }),
  SubagentStop: () => ({ kind: 'subagent-end' }),
  // Also fires, delayed, for a conversation closed by /new, so only process exit shows that the agent has stopped.
  SessionEnd: () => ({ kind: 'session-end', isFinal: false }),
};

export function parseHook(payload: unknown, env: Environment): HookEvent | undefined {
  const event = parseByTable(hookTable, payload);
  if (!event) return undefined;
  const { nativeName, transcriptPath, permissionMode } = event;
  if (transcriptPath && isSideChat(transcriptPath)) return undefined;
  return {
    ...event,
    ...(contextEvents.includes(nativeName) && { contextLimit }),
    // Codex reports `bypassPermissions` whenever approvals are off, even with the sandbox enabled.
    ...(permissionMode === 'bypassPermissions' && !env[unsandboxedVariable] && { permissionMode: 'dontAsk' }),
    // For an agent that hcom did not launch, only the transcript path reveals the CODEX_HOME of its queue.
    adapterState: nativeName === 'Stop' && transcriptPath ? { home: getTranscriptHome(transcriptPath) } : undefined,
    replyState: { shimPath: env.HOOK_FRONT },
  };
}
