import { closeSync, openSync, readdirSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { visitRecords } from '../../hooks/common/jsonl.ts';
import { findCli } from '../../hooks/index.ts';
import { delaySubagentExit } from '../../src/core/hook-calls/subagents.ts';
import { registerAgent } from '../../src/core/lifecycle/join.ts';
import { createTestRuntime } from '../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment, unawaitedLaunchCodes } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

/** Launches an agent whose CLI does nothing, and returns its name and a function that fires its hooks. */
async function launchIdleAgent(environment: TestEnvironment, cli: string) {
  const file = join(environment.root, `${cli}.token`);
  const script = `#!/bin/sh\necho "$HCOM_PROCESS_ID" >'${file}.tmp'; mv '${file}.tmp' '${file}'; exec cat\n`;
  writeFileSync(join(environment.bin, cli), script, { mode: 0o755 });
  const { stdout } = await environment.runChecked(['1', cli, '--headless'], {
    expectedCodes: unawaitedLaunchCodes,
    env: { HCOM_LAUNCH_TIMEOUT: '0' },
  });
  const token = await waitUntil(async () => (await environment.start(['cat', file]).done).stdout.trim());
  const fireHook = async (payload: object) => {
    const input = JSON.stringify({ session_id: cli, cwd: environment.project, ...payload });
    return (await environment.runChecked(['hook', cli], { env: { HCOM_PROCESS_ID: token }, input })).stdout;
  };
  return { name: /^Names: (\w+)$/m.exec(stdout)[1], fireHook };
}

test.each([
  { cli: 'gemini', limit: 8000, prompt: 'BeforeAgent', afterTool: 'AfterTool' },
  { cli: 'copilot', limit: 3300, prompt: 'UserPromptSubmit', afterTool: 'PostToolUse' },
  { cli: 'codebuddy', limit: 10_000, prompt: 'UserPromptSubmit', afterTool: 'PostToolUse' },
])('a $cli hook delivers up to $limit characters, and the next hook the rest', async ({ cli, limit, ...events }) => {
  const environment = createTestEnvironment();
  const { name, fireHook } = await launchIdleAgent(environment, cli);
  await fireHook({ hook_event_name: events.prompt, prompt: 'go' });
  const fireAfterTool = async () => {
    const lines = (await fireHook({ hook_event_name: events.afterTool, tool_name: 'read' })).split('\n');
    const reply = JSON.parse(lines.at(-1));
    return (reply.hookSpecificOutput ?? reply).additionalContext;
  };
  const [fittingText, overflowText] = ['a'.repeat(limit - 300), 'b'.repeat(300)];
  for (const text of [fittingText, overflowText, 'c'.repeat(10 * limit)])
    await environment.hcom('send', `@${name}`, '--', text);
  const contexts = [await fireAfterTool(), await fireAfterTool(), await fireAfterTool()];
  expect(contexts).toEqual([fittingText, overflowText, 'hcom inbox'].map((text) => expect.stringContaining(text)));
  expect(Math.max(...contexts.map(({ length }) => length))).toBeLessThanOrEqual(limit);
});

test.each(['codex', 'copilot'])('%s pre-approves a command line of at most 60,000 characters', (name) => {
  const { hooks } = findCli(name);
  const getReply = (length: number) => {
    const tool_input = { command: 'hcom send @luna -- '.padEnd(length, 'x') };
    const payload = { hook_event_name: 'PreToolUse', session_id: 's', tool_name: 'Bash', tool_input };
    return hooks.reply(hooks.parse(payload, { HOOK_FRONT: '/bin/hcom', HOOK_APPROVED: 'send' }), {}, '/').stdout;
  };
  expect(getReply(60_000)).toContain('"permissionDecision":"allow"');
  expect([getReply(60_001), getReply(600_000)]).toEqual([undefined, undefined]);
});

test('a subagent waits at most 540 s for messages, even with a longer HCOM_SUBAGENT_TIMEOUT', async () => {
  const { runtime, store } = createTestRuntime('luna');
  const subagent = { parent: 'luna', id: 'a1' };
  const agent = registerAgent(store, {
    kind: 'subagent',
    name: 'luna_helper_1',
    tool: 'claude',
    deliveryMode: 'hooks',
    directory: '/',
    subagent,
  });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const hasEnded = vi.fn();
  const origin = { env: { HCOM_SUBAGENT_TIMEOUT: '5400' } };
  delaySubagentExit({ runtime, agent, origin, event: { kind: 'turn-end' } }).then(hasEnded);
  await vi.advanceTimersByTimeAsync(539_000);
  expect(hasEnded).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2000);
  expect(hasEnded).toHaveBeenCalled();
});

test('a print-mode prompt contains up to 30,000 three-byte characters of messages, and the next one the rest', async () => {
  const environment = createTestEnvironment();
  const prompts = environment.createDirectory('prompts');
  const script = `#!/bin/sh
for prompt; do :; done; printf %s "$prompt" >"$(mktemp '${prompts}/XXXXXX')"
echo '{"type":"system","subtype":"init","session_id":"c"}'; echo '{"type":"result","result":"done"}'`;
  writeFileSync(join(environment.bin, 'claude'), script, { mode: 0o755 });
  environment.env.HCOM_LAUNCH_TIMEOUT = '60';
  const [, name] = /^Names: (\w+)$/m.exec(await environment.hcom('claude', '-p', 'first'));
  const [fittingText, overflowText] = ['€'.repeat(29_700), '₤'.repeat(300)];
  for (const text of [fittingText, overflowText]) await environment.hcom('send', `@${name}`, '--', text);
  const findPromptsContaining = (text: string) =>
    readdirSync(prompts).filter((file) => readFileSync(join(prompts, file), 'utf8').includes(text));
  await waitUntil(() => findPromptsContaining(overflowText).length > 0);
  expect(findPromptsContaining(fittingText)).toHaveLength(1);
  expect(findPromptsContaining(overflowText)).not.toEqual(findPromptsContaining(fittingText));
});

test('a transcript line of 64 MiB including its newline is read, and a longer one is skipped', async () => {
  const path = join(createTestEnvironment().project, 'transcript.jsonl');
  const file = openSync(path, 'w');
  for (const [id, bytes] of [2 ** 26, 2 ** 26 + 1, 20].entries())
    writeSync(file, `${`{"id":${id}`.padEnd(bytes - 2)}}\n`);
  closeSync(file);
  const ids = [];
  await visitRecords({ path, start: 0, end: Infinity }, ({ id }) => id !== undefined && ids.push(id));
  expect(ids).toEqual([0, 2]);
});
