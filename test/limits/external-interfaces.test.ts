import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runToolInChild } from '../../src/app/api/mcp/tool.ts';
import { runChildCommand } from '../../src/app/use-cases/child-command.ts';
import { enqueueNotice } from '../../src/core/messaging/enqueue.ts';
import { listUserHookFiles } from '../../src/features/user-hooks/config-paths.ts';
import { loadUserHooks } from '../../src/features/user-hooks/load-hooks.ts';
import { buildCommandVariables } from '../../src/features/user-hooks/payloads.ts';
import { enqueueHookJobs } from '../../src/features/user-hooks/queue.ts';
import { runBlockingHooks } from '../../src/features/user-hooks/run-blocking-hooks.ts';
import { buildAgentFields } from '../../src/features/user-hooks/trigger-event.ts';
import { callWebhook } from '../../src/features/user-hooks/webhook.ts';
import { createHttpClient } from '../app/api/http/support.ts';
import { connectMcpClient } from '../app/api/mcp/support.ts';
import {
  createInputRecorder,
  getDenialReason,
  startWebhookServer,
  waitForHookLogEntry,
  writeHooks,
} from '../features/user-hooks/support.ts';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestRuntime } from '../support/runtime.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

const fields = buildAgentFields({ name: 'luna', tool: 'adhoc', directory: '/' }, 1);

test("a user hook's timeout_secs, retries and batch_size are limited", async () => {
  const environment = createTestEnvironment();
  const limits = { timeout_secs: 600, retries: 10, batch_size: 1000 };
  const overLimit = Object.entries(limits).map(([key, limit]) => ({ name: key, [key]: limit + 1 }));
  const async_webhooks = [{ name: 'most', ...limits }, ...overLimit].map((webhook) => ({
    ...webhook,
    url: 'http://127.0.0.1:1/',
  }));
  writeHooks(environment.state, [], { async_webhooks });
  const { code, stdout, stderr } = await environment.run(['hooks', 'list']);
  expect(code).toBe(1);
  expect(stdout.match(/^\w+(?= +async webhook)/gm)).toEqual(['most']);
  for (const [key, limit] of Object.entries(limits))
    expect(stderr).toMatch(new RegExp(`${key} must be .* to ${limit}\\.`));
});

test('the user hooks of one call share a 590 s timeout, after which on_error applies', async () => {
  const { environment, runtime, agents } = createTestRuntime('luna');
  writeHooks(environment.state, [
    { name: 'slow', trigger: 'pre_tool', timeout_secs: 600, on_error: 'deny', run: 'sleep 600' },
  ]);
  const event = { kind: 'tool-start', call: { name: 'Bash', input: {}, writes: [] }, contextLimit: 0 };
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const resultPromise = runBlockingHooks(
    { runtime, agent: agents[0], event } as never,
    listUserHookFiles(runtime.paths, '/'),
  );
  clock.mockReturnValue(589_900);
  expect((await resultPromise).refusal).toBe("hcom hook 'slow' failed: it timed out after 0.1s");
});

test('a project can have 500 user hooks, each with a script', async () => {
  const environment = createTestEnvironment();
  const hooks = Array.from({ length: 500 }, (_, index) => ({ name: `h${index}`, trigger: 'error', run: 'true' }));
  writeHooks(join(environment.project, '.hcom'), hooks);
  expect(await environment.hcom('hooks', 'trust')).toContain('Trusted 501 items');
  expect((await environment.hcom('hooks', 'list')).match(/ script +on /g)).toHaveLength(500);
});

test('a hook script is limited to 4 MiB of output, a 100,000-character response and a 1,000-character denial', async () => {
  const environment = createTestEnvironment();
  const inputs = createInputRecorder(environment);
  writeHooks(environment.state, [
    { name: 'most', trigger: 'pre_tool', matcher: 'A', run: `head -c ${2 ** 22} /dev/zero` },
    { name: 'more', trigger: 'pre_tool', matcher: 'B', run: `head -c ${2 ** 22 + 1} /dev/zero` },
    { name: 'wordy', trigger: 'pre_tool', matcher: 'C', run: `echo deny: ${'x'.repeat(1001)}` },
    { name: 'watch', trigger: 'model_response', run: inputs.run },
  ]);
  const agent = await launchFakeAgent(environment);
  expect((await agent.fireBeforeTool('A', {})).stdout).toBe('');
  expect((await agent.fireBeforeTool('B', {})).reply.systemMessage).toContain('failed: it printed over 4194304 bytes');
  expect(getDenialReason(await agent.fireBeforeTool('C', {}))).toMatch(/: x{999}…$/);
  for (const length of [100_000, 100_001]) await agent.endTurn({ last_assistant_message: 'x'.repeat(length) });
  expect((await inputs.waitForInputs(2)).map(({ response }) => response.length)).toEqual([100_000, 100_000]);
});

test("a webhook's response is read up to 1 MiB", async () => {
  const server = await startWebhookServer(createTestEnvironment());
  const webhook = { url: server.url, method: 'POST', headers: {}, retries: 0, timeoutMs: 30_000 };
  for (const bytes of [2 ** 20, 2 ** 20 + 1, 10 * 2 ** 20]) {
    server.reply = 'x'.repeat(bytes);
    expect((await callWebhook(webhook as never, {})).length).toBe(2 ** 20);
  }
});

test('HCOM_HOOK_CONTEXT is truncated above 100,000 bytes', () => {
  const getContextVariable = (length: number) =>
    buildCommandVariables({ trigger: 'user_prompt_submit', fields: { ...fields, prompt: 'x'.repeat(length) } }, '/')
      .HCOM_HOOK_CONTEXT;
  const remainingBytes = 100_000 - getContextVariable(0).length;
  expect(getContextVariable(remainingBytes)).toHaveLength(100_000);
  expect(JSON.parse(getContextVariable(remainingBytes + 1))).toMatchObject({
    prompt: 'x'.repeat(2000),
    truncated: true,
  });
});

test.each(['async_webhooks', 'webhooks'])(
  '100,000 jobs queue for an unresponsive endpoint of %s, and the oldest is dropped on overflow',
  async (list) => {
    const { environment, runtime, store } = createTestRuntime('luna');
    const server = Object.assign(await startWebhookServer(environment), { status: 0 });
    writeHooks(environment.state, [], {
      [list]: [{ name: 'audit', trigger: 'error', url: server.url, timeout_secs: 600 }],
    });
    const { userHooks } = await loadUserHooks(runtime.paths, [{ path: join(environment.state, 'hooks/hooks.toml') }]);
    const triggerEvents = Array.from({ length: 100_001 }, (_, index) => ({
      trigger: 'error',
      fields: { agent: 'luna', index },
    }));
    enqueueHookJobs(store, userHooks, triggerEvents as never);
    await environment.getDaemonPid();
    expect(await waitForHookLogEntry(environment, 'audit')).toBe('failed: its backlog is full. Dropped 1 event');
    expect(store.get("SELECT count(*) AS left, min(occasion ->> '$.facts.index') AS oldest FROM errands")).toEqual({
      left: 100_000,
      oldest: 1,
    });
  },
);

test('a request body is limited to 32 MiB, with or without Content-Length', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  const { url, authorization } = await createHttpClient(environment);
  const postAndGetStatus = async (bytes: number, headers: object) => {
    const outgoing = request(`${url}/send`, { method: 'POST', headers: { authorization, ...headers }, agent: false });
    outgoing.on('error', () => {}).end('{"to": "luna", "text": "hi"}'.padEnd(bytes));
    return (await once(outgoing, 'response'))[0].resume().statusCode;
  };
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    expect([await postAndGetStatus(2 ** 25, headers), await postAndGetStatus(2 ** 25 + 1, headers)]).toEqual([
      200, 413,
    ]);
  }
  expect(await environment.readMessages('luna')).toHaveLength(2);
});

test('an MCP client can wait up to an hour, and request up to 1,000 events', async () => {
  const { environment, store } = createTestRuntime('luna');
  store.write(() => Array.from({ length: 1001 }, () => enqueueNotice(store, 'luna', 'hi')));
  const { call } = await connectMcpClient(environment, 'stdio', 'desk');
  await environment.hcom('send', '@desk', '--', 'at once');
  expect(await call('inbox', { wait_seconds: 3601 })).toMatch(/^FAILED .*3600/s);
  expect(await call('inbox', { wait_seconds: 3600 })).toContain('at once');
  expect((await call('events', { last: 1000 })).split('\n')).toHaveLength(1000);
  expect(await call('events', { last: 1001 })).toMatch(/^FAILED .*1000/s);
  expect(await call('screen', { agent: 'luna', lines: 1001 })).toMatch(/^FAILED .*1000/s);
});

test('a command that runs outside the daemon is killed at its timeout and at its output limit', async () => {
  const { environment, runtime, store } = createTestRuntime('luna');
  await environment.getDaemonPid();
  const runWithLimits = (argv: string[], limits: object) =>
    runChildCommand(runtime.paths, {
      argv,
      cwd: environment.project,
      env: {},
      timeoutSeconds: 60,
      maxMebibytes: 1,
      ...limits,
    });
  expect(await runWithLimits(['listen', '600', '--name', 'luna'], { timeoutSeconds: 0.2 })).toEqual({
    errorMessage: 'the command timed out after 0.2 seconds.',
    exitCode: 1,
    stdout: '',
    stderr: 'Error: the command timed out after 0.2 seconds.\n',
  });
  enqueueNotice(store, 'luna', 'x'.repeat(2 ** 20));
  expect((await runWithLimits(['events'], {})).stderr).toContain('over the limit of 1 MiB');
  expect((await runWithLimits(['events'], { maxMebibytes: 2 })).stdout.length).toBeGreaterThan(2 ** 20);
});

test("an MCP tool's command that runs outside the daemon is limited to 16 MiB of output", async () => {
  const { environment, runtime, store, agents } = createTestRuntime('luna');
  store.write(() => Array.from({ length: 17 }, () => enqueueNotice(store, 'luna', 'x'.repeat(2 ** 20 - 1000))));
  const context = { runtime, agent: agents[0], origin: { cwd: environment.project, env: environment.env } };
  const readLastEvents = (count: number) =>
    runToolInChild(context as never, ['events', '--type', 'message', '--last', `${count}`]);
  expect((await readLastEvents(16)).text.length).toBeGreaterThan(15.9 * 2 ** 20);
  expect(await readLastEvents(17)).toEqual({
    isError: true,
    text: expect.stringContaining('over the limit of 16 MiB'),
  });
});
