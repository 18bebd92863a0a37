import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codex } from '../../../hooks/codex/codex.ts';
import { parseHook } from '../../../hooks/codex/parse-hook.ts';
import { replyToHook } from '../../../hooks/codex/reply.ts';
import { rewriteForRule } from '../../../hooks/codex/rules.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { loadRecordedPayload } from '../claude/recordings.ts';

const parseRecordedHook = (name: string) => parseHook(loadRecordedPayload(codex, name), { HOOK_FRONT: '/bin/hcom' });
const parseReply = (name: string, answer: object) =>
  JSON.parse(replyToHook(parseRecordedHook(name), answer).stdout ?? '{}');

test.each(
  Object.entries({
    'SessionStart-startup': { kind: 'session-start', source: 'startup', model: 'gpt-6-sol' },
    'SessionStart-resume': { source: 'resume' },
    'SessionStart-fork': { source: 'fork' },
    'SessionStart-compact': { source: 'compact' },
    UserPromptSubmit: { kind: 'prompt', directory: '/home/user/project' },
    'PreToolUse-Bash': { kind: 'tool-start', call: { id: 'call_0005', writes: [] } },
    'PreToolUse-Bash-code-mode': { call: { command: 'hcom send x' } },
    'PreToolUse-apply_patch': { call: { command: undefined, writes: ['/home/user/project/a.txt'] } },
    'PreToolUse-mcp__hcom__send-code-mode': { call: { name: 'mcp__hcom__send' } },
    'PostToolUse-Bash': { kind: 'tool-end', contextLimit: 10_000 },
    'PostToolUse-Bash-code-mode': { results: [{ call: { command: 'hcom send x' } }] },
    'PostToolUse-apply_patch': { results: [{ call: { writes: ['/home/user/project/a.txt'] } }] },
    'PostToolUse-mcp__hcom__send-code-mode': { results: [{ output: { content: [{ type: 'text' }] } }] },
    'PermissionRequest-Bash': { kind: 'approval', call: { command: 'touch ~/x' }, contextLimit: 0 },
    Stop: { kind: 'turn-end', reply: 'reply 0008', isContinuation: false },
    'Stop-continued': { isContinuation: true },
    Interrupt: { kind: 'interrupted' },
    'PreCompact-manual': { kind: 'compact-start', contextLimit: 0 },
    'PostCompact-manual': { kind: 'compact-end' },
    'SessionEnd-other': { kind: 'session-end' },
  }),
)('%s', (name, event) => expect(parseRecordedHook(name)).toMatchObject(event));

test('context is sent as additionalContext, and on Stop as the block reason', () => {
  const answer = { context: 'message', notice: 'from luna' };
  expect(parseReply('PostToolUse-Bash', answer)).toEqual({
    systemMessage: 'from luna',
    hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: 'message' },
  });
  expect(parseReply('Stop', answer)).toEqual({ systemMessage: 'from luna', decision: 'block', reason: 'message' });
  expect(parseReply('Stop', {})).toEqual({});
  expect(parseReply('UserPromptSubmit', { refusal: 'no' })).toEqual({ decision: 'block', reason: 'no' });
});

test('only hcom commands are rewritten', () => {
  expect(parseReply('PreToolUse-Bash-code-mode', {}).hookSpecificOutput.updatedInput).toEqual({
    command: '/bin/hcom send x',
  });
  expect(parseReply('PreToolUse-Bash', {})).toEqual({});
  expect(parseReply('PreToolUse-Bash-code-mode', { refusal: 'no' }).hookSpecificOutput.permissionDecision).toBe('deny');
});

test.each([
  ['hcom send @a -- ok?', "/bin/hcom send @a -- 'ok?'"],
  ['hcom list && hcom send @a -- "a; b"', "/bin/hcom list&&/bin/hcom send @a -- 'a; b'"],
  ["hcom send @a --stdin <<'EOF'\n$x\nhcom kill all\nEOF\n", "/bin/hcom send @a -- '$x\nhcom kill all'"],
])('%j is rewritten', (commandLine, expected) => expect(rewriteForRule(commandLine, '/bin/hcom')).toBe(expected));

test.each([
  './hcom send x',
  'hcomx send',
  'X=1 hcom send x',
  'hcom send "$(id)"',
  'hcom send `id`',
  'hcom send x > file',
  'hcom send x; id',
  'hcom send x | sh',
  'hcom send --attach *.py',
  'hcom send <<EOF\n$HOME\nEOF',
  "hcom send <<'EOF'\na\nEOF\nid\ncat <<'EOF'\nb\nEOF",
  `hcom send ${'a '.repeat(25_000)}$x`,
  "hcom send 'open",
])('a non-literal command line is not rewritten: %#', (commandLine) => {
  expect(rewriteForRule(commandLine, '/bin/hcom')).toBeUndefined();
});

test('a shim path that needs quoting is prefixed with `command`', () => {
  expect(rewriteForRule('hcom list', '/my home/hcom')).toBe("command '/my home/hcom' list");
});

test('rewriting never changes the arguments that bash passes', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a \'"\\$`\n;é!?'), maxLength: 8 });
  const piece = fc.oneof(
    text.map((value) => `'${value.replaceAll("'", '')}'`),
    text.map((value) => `"${value.replace(/["\\$`]/g, '\\$&')}\\n"`),
    text.map((value) => `a${value.replace(/\n/g, '').replace(/./g, '\\$&')}`),
  );
  const word = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
  const lines = fc
    .sample(fc.array(word, { minLength: 1 }), { seed: 1, numRuns: 200 })
    .map((words) => `hcom ${words.join(' ')}`);
  const run = (commands: unknown[]) =>
    execFileSync('bash', { input: `hcom() { printf '[%s]' "$@"; echo; }\n${commands.join('\n')}`, encoding: 'utf8' });
  expect(run(lines.map((line) => rewriteForRule(line, 'hcom')))).toBe(run(lines));
});

test('a side chat is detected even if its transcript was empty at the first hook', () => {
  const transcript_path = join(createTestEnvironment().project, 'rollout.jsonl');
  const parseStopHook = () => parseHook({ ...loadRecordedPayload(codex, 'Stop'), transcript_path }, {});
  writeFileSync(transcript_path, '');
  expect(parseStopHook()).toMatchObject({ kind: 'turn-end' });
  writeFileSync(transcript_path, '{"type":"session_meta","payload":{"thread_source":"tui_side_chat"}}\n');
  expect(parseStopHook()).toBeUndefined();
});

test('the queue route is not offered before the first turn or after an interrupt', () => {
  const getPlan = (lastStopReason) =>
    codex.getWakePlan({ adapterState: {}, conversationId: 'c', agentDirectory: '', lastStopReason });
  expect(getPlan('turn-end').routes).toMatchObject(['typing', { name: 'codex queue' }]);
  expect(getPlan(undefined)).toMatchObject({ routes: ['typing'], limitation: expect.stringContaining('first turn') });
  expect(getPlan('interrupted')).toMatchObject({ routes: ['typing'], limitation: expect.stringContaining('Esc') });
});

test.each([
  [
    ['-m', 'a', '-c', 'x=1', '-c', 'y=1', 'hi'],
    ['--model', 'b', '-cy=2'],
    ['-c', 'x=1', '--model', 'b', '-cy=2'],
  ],
  [['resume', 'id', '--search', 'hi'], ['go on'], ['--search', '--', 'go on']],
  [['--yolo'], ['-s', 'read-only'], ['-s', 'read-only']],
  [['exec', '--json', 'resume', '--last', 'hi'], [], ['exec', '--json']],
])('mergeArgs merges saved %j with overrides %j', (saved, overrides, merged) =>
  expect(codex.mergeArgs(saved, overrides)).toEqual(merged),
);
