import { expect, test } from 'vitest';
import { claude } from '../../../hooks/claude/claude.ts';
import { parseHook } from '../../../hooks/claude/parse-hook.ts';
import { replyToHook } from '../../../hooks/claude/reply.ts';
import { loadRecordedPayload } from './recordings.ts';

const parseRecordedHook = (name: string, changes = {}) =>
  parseHook({ ...loadRecordedPayload(claude, name), ...changes }, { CLAUDE_CODE_MESSAGING_SOCKET: '/run/1.sock' });
const buildReply = (name: string, answer: object, changes = {}) =>
  replyToHook(parseRecordedHook(name, changes), answer, '/agent');
const parseReply = (name: string, answer: object) => JSON.parse(buildReply(name, answer).stdout);
const watchedFilePayload = { file_path: '/agent/hcom-bell' };

test.each(
  Object.entries({
    'SessionStart.startup': { kind: 'session-start', source: 'startup', adapterState: { inbox: '/run/1.sock' } },
    'SessionStart.resume': { source: 'resume' },
    'SessionStart.fork': { source: 'fork' },
    'SessionStart.clear': { source: 'clear' },
    'SessionStart.compact': { source: 'compact', contextLimit: 10_000 },
    'UserPromptSubmit.typed': { kind: 'prompt', isFromUser: true, permissionMode: 'default' },
    'UserPromptSubmit.inbox-socket': { text: 'SOCK_ONE hello' },
    'UserPromptSubmit.subagent-finished': { isFromUser: false },
    'PreToolUse.Bash': { kind: 'tool-start', call: { command: 'hcom send @bob -- hi', writes: [] }, effort: 'medium' },
    'PreToolUse.Write': { call: { name: 'Write', writes: ['/home/user/project/note.txt'] }, subagent: undefined },
    'PreToolUse.Bash-in-subagent': { subagent: { id: 'a66d624e2d2fa69c2', type: 'general-purpose' } },
    PostToolBatch: { kind: 'tool-end', results: [{ call: { id: 'toolu_mockmyefyglm143' } }], contextWindow: 1e6 },
    'PostToolBatch.in-subagent': { subagent: { id: 'a66d624e2d2fa69c2' } },
    'PermissionRequest.Bash': { kind: 'approval', isQuestion: false, contextLimit: 0 },
    'PermissionRequest.Write': { call: { name: 'Write' } },
    'PermissionRequest.AskUserQuestion': { isQuestion: true },
    Stop: { kind: 'turn-end', reply: 'done', isContinuation: false, model: 'claude-opus-5-6' },
    'Stop.active': { isContinuation: true },
    'Interrupt.stop': { kind: 'interrupted' },
    'Interrupt.permission_denied': { kind: 'interrupted' },
    'StopFailure.unknown': { kind: 'turn-failed', error: 'API Error: 400 scripted failure', isUsageLimit: false },
    'StopFailure.server_error': { isUsageLimit: false },
    PreCompact: { kind: 'compact-start' },
    PostCompact: { kind: 'compact-end', summary: 'ok' },
    TaskCreated: { kind: 'task', id: '1', subject: 'Fix bug', isDone: false },
    TaskCompleted: { isDone: true },
    SubagentStart: { kind: 'subagent-start' },
    SubagentStop: { kind: 'subagent-end' },
    'SessionEnd.clear': { kind: 'session-end', isFinal: false },
    'SessionEnd.other': { isFinal: true },
    'SessionEnd.prompt_input_exit': { isFinal: true },
  }),
)('%s', (name, event) => expect(parseRecordedHook(name)).toMatchObject(event));

test.each(['SubagentStop.internal', 'Notification.idle_prompt', 'FileChanged'])('%s is ignored', (name) => {
  expect(parseRecordedHook(name)).toBeUndefined();
});

test.each([null, [], 'text', {}, { hook_event_name: 'Stop' }, { hook_event_name: 'PreToolUse', session_id: 'a' }])(
  'the malformed payload %j is rejected',
  (payload) => expect(() => parseHook(payload, {})).toThrow(/^expected/),
);

test('a rate_limit error sets isUsageLimit', () => {
  expect(parseRecordedHook('StopFailure.unknown', { error: 'rate_limit' })).toMatchObject({ isUsageLimit: true });
});

test.each([
  '<hcom> \u00a0 ',
  '<task-notification>\n<summary>hcom: new mail</summary>\n</task-notification>\n<system-reminder>\nhcom: <hcom>\n\n</system-reminder>',
])('the wrapper and trailing whitespace are stripped from a wake prompt: %j', (prompt) => {
  expect(parseRecordedHook('UserPromptSubmit.typed', { prompt })).toMatchObject({ text: '<hcom>' });
});

test('a reply contains both context and notice, and an empty answer prints nothing', () => {
  expect(parseReply('Stop', { context: 'message', notice: 'from luna' })).toEqual({
    systemMessage: 'from luna',
    hookSpecificOutput: { hookEventName: 'Stop', additionalContext: 'message' },
  });
  expect(buildReply('Stop', {})).toEqual({});
  expect(buildReply('PreCompact', { context: 'keep this' })).toEqual({ stdout: 'keep this' });
});

test('SessionStart registers the watched file, and FileChanged starts a turn only if answer.wake is set', () => {
  expect(parseReply('SessionStart.clear', {}).hookSpecificOutput.watchPaths).toEqual([watchedFilePayload.file_path]);
  expect(buildReply('FileChanged', { wake: '<hcom>' }, watchedFilePayload)).toEqual({ stderr: '<hcom>', exitCode: 2 });
  expect(buildReply('FileChanged', {}, watchedFilePayload)).toEqual({});
});

test('updatedInput grants no permission, and a refusal denies the tool call or prompt', () => {
  expect(parseReply('PreToolUse.Bash', { input: { command: 'ls' } }).hookSpecificOutput).toEqual({
    hookEventName: 'PreToolUse',
    updatedInput: { command: 'ls' },
  });
  expect(parseReply('PreToolUse.Bash', { refusal: 'no' }).hookSpecificOutput.permissionDecision).toBe('deny');
  expect(parseReply('UserPromptSubmit.typed', { refusal: 'no' })).toEqual({ continue: false, stopReason: 'no' });
});
