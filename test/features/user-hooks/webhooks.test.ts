import { join } from 'node:path';
import { expect, test } from 'vitest';
import { countHookJobs, enqueueHookJob } from '../../../src/store/hook-jobs.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestRuntime } from '../../support/runtime.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { getDenialReason, startWebhookServer, waitForHookLogEntry, writeHooks, writeTextFile } from './support.ts';

test('a webhook gets the call with its headers, can deny it, and is retried', async () => {
  const environment = createTestEnvironment();
  const server = await startWebhookServer(environment);
  const webhook = { name: 'web', trigger: 'before_tool, after_tool', url: server.url, method: 'put', retries: 1 };
  writeHooks(environment.state, [], { webhooks: [{ ...webhook, headers: { Authorization: 'Bearer t' } }] });
  const agent = await launchFakeAgent(environment);

  server.reply = '{"result":"deny","message":"not today"}';
  expect(getDenialReason(await agent.fireBeforeTool())).toContain('not today');
  server.reply = 'ok';
  await agent.fireAfterTool();
  await waitUntil(() => server.requests.length === 2);
  expect(server.requests).toMatchObject([
    {
      method: 'PUT',
      headers: { authorization: 'Bearer t', 'content-type': 'application/json' },
      body: { hook_name: 'web', event: 'pre_tool_execution', context: { tool_name: 'Bash', agent: agent.name } },
    },
    { body: { event: 'post_tool_execution', hook_context: { tool_name: 'Bash' }, result_context: { result: 'done' } } },
  ]);

  Object.assign(server, { status: 500, attempts: 0 });
  const { reply } = await agent.fireBeforeTool();
  expect(reply).toEqual({ systemMessage: `hcom hook 'web' failed: ${new URL(server.url).host}: HTTP 500` });
  expect(server.attempts).toBe(2);
});

test('a webhook that never responds times out', async () => {
  const environment = createTestEnvironment();
  const server = Object.assign(await startWebhookServer(environment), { status: 0 });
  writeHooks(environment.state, [], {
    webhooks: [{ name: 'web', trigger: 'error', url: server.url, timeout_secs: 0.1, retries: 0 }],
  });
  expect(await environment.run(['hooks', 'test', 'web'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('no reply in 0.1s'),
  });
});

test('batches are sent when full or due, and survive a failing endpoint, a killed daemon and an invalid file', async () => {
  const environment = createTestEnvironment();
  const server = await startWebhookServer(environment);
  const configure = (flush_interval_ms: number) =>
    writeHooks(environment.state, [], {
      async_webhooks: [
        { name: 'audit', trigger: 'pre_tool', url: server.url, batch_size: 2, retries: 0, flush_interval_ms },
      ],
    });
  const listBatches = () => server.requests.map(({ body }) => body.events.map(({ context }) => context.command));
  configure(3_600_000);
  server.reply = 'deny: nobody waits for this';
  const agent = await launchFakeAgent(environment);
  const callTool = async (command: string) => expect((await agent.fireBeforeTool('Bash', { command })).stdout).toBe('');

  for (const command of ['a', 'b']) await callTool(command);
  await waitUntil(() => listBatches().length === 1);
  server.status = 503;
  for (const command of ['c', 'd', 'e']) await callTool(command);
  expect(await waitForHookLogEntry(environment, 'audit')).toContain('HTTP 503. Its events are kept');
  expect(await environment.hcom('hooks', 'list')).toContain('on (3 unsent)');

  writeTextFile(join(environment.state, 'hooks/hooks.toml'), '[[async_webhooks');
  process.kill(await environment.getDaemonPid(), 'SIGKILL');
  await environment.getDaemonPid();
  server.status = 200;
  configure(10);
  await waitUntil(() => listBatches().length === 3);
  expect(listBatches()).toEqual([['a', 'b'], ['c', 'd'], ['e']]);
});

test('jobs wait for a missing hook file, and are dropped with a report after a day', async () => {
  const { environment, store } = createTestRuntime('luna');
  const server = await startWebhookServer(environment);
  const file = JSON.stringify({ path: join(environment.state, 'hooks/hooks.toml') });
  const triggerEvent = JSON.stringify({ trigger: 'error', facts: { agent: 'luna' } });
  for (const name of ['away', 'gone']) enqueueHookJob(store, { queueKey: name, file, name, triggerEvent });
  store.run("UPDATE errands SET queuedAt = queuedAt - 25 * 3600000 WHERE name = 'gone'");
  await environment.getDaemonPid();
  expect(await waitForHookLogEntry(environment, 'gone')).toBe('failed: it is no longer loaded. Dropped 1 event');
  expect(countHookJobs(store, 'away')).toBe(1);
  writeHooks(environment.state, [], { async_webhooks: [{ name: 'away', url: server.url, batch_size: 1 }] });
  await waitUntil(() => server.requests.length === 1);
});

test.each(['audit', 'Audit'])('a hanging endpoint blocks no other hook, such as one named %s', async (name) => {
  const environment = createTestEnvironment();
  const [hanging, healthy] = [
    Object.assign(await startWebhookServer(environment), { status: 0 }),
    await startWebhookServer(environment),
  ];
  const webhooks = [
    { name: `${name}-1`, trigger: 'post_tool', url: hanging.url, timeout_secs: 600 },
    { name: `${name}-2`, trigger: 'post_tool', url: healthy.url },
  ];
  writeHooks(environment.state, [], { webhooks });
  await (await launchFakeAgent(environment)).fireAfterTool();
  await waitUntil(() => hanging.attempts === 1 && healthy.requests.length === 1);
});

test('a pending batch is sent to the new URL when its webhook changes', async () => {
  const environment = createTestEnvironment();
  const [old, moved] = [await startWebhookServer(environment), await startWebhookServer(environment)];
  const audit = { name: 'audit', trigger: 'post_tool' };
  const controlHook = { ...audit, name: 'control', url: old.url, flush_interval_ms: 0 };
  writeHooks(environment.state, [], {
    async_webhooks: [{ ...audit, url: old.url, flush_interval_ms: 3_600_000 }, controlHook],
  });
  await (await launchFakeAgent(environment)).fireAfterTool();
  await waitUntil(() => old.requests.length === 1);
  writeHooks(environment.state, [], { async_webhooks: [{ ...audit, url: moved.url, flush_interval_ms: 0 }] });
  await waitUntil(() => moved.requests.length === 1);
  expect(old.requests).toHaveLength(1);
});
