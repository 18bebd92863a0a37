import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchFakeAgent } from '../../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../../support/test-environment.ts';
import { waitUntil } from '../../../support/wait-until.ts';
import { createHttpClient } from '../http/support.ts';
import { connectMcpClient, shimPath } from './support.ts';

describe.each(['stdio', 'http'] as const)('over %s', (kind) => {
  test('a client joins, sends, asks, reads and claims, and a cancelled wait consumes no messages', async () => {
    const environment = createTestEnvironment();
    await environment.join('ana');
    const { client, call } = await connectMcpClient(environment, kind, 'editor');
    const { tools } = await client.listTools();
    const listToolsWithHint = (hint: string) =>
      tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
    expect(tools).toHaveLength(10);
    expect(listToolsWithHint('readOnlyHint')).toEqual(['list', 'screen', 'transcript', 'events']);
    expect(listToolsWithHint('destructiveHint')).toEqual(['spawn', 'kill']);
    expect(await call('list')).toMatch(/^You are editor\.\nana \(adhoc\).*\neditor \(mcp\)/);

    expect(await call('send', { to: 'ana', text: '--help' })).toContain('Sent to');
    expect(await environment.readMessages('ana')).toMatchObject([{ from: 'editor', text: '--help' }]);
    expect(await call('send', { text: 'to nobody' })).toMatch(/^FAILED .*no recipient/);
    const outsidePath = join(environment.home, 'private.txt');
    writeFileSync(outsidePath, '');
    expect(await call('send', { to: 'ana', text: 'x', attach: [outsidePath] })).toMatch(
      /^FAILED .*outside your workspace/,
    );

    const asked = call('ask', { to: 'ana', text: 'ready?' });
    const request = await waitUntil(async () => (await environment.readMessages('ana'))[0]);
    await environment.hcom('send', '--name', 'ana', '--reply-to', String(request.id), '--', 'yes');
    expect(await asked).toMatch(/ana -> editor:\n> yes$/);
    expect(await call('inbox')).toBe('[no mail after 0s]');

    const abortController = new AbortController();
    const cancelled = call('inbox', { wait_seconds: 60 }, { signal: abortController.signal }).catch(() => {});
    await waitUntil(async () => (await environment.findAgent('editor')).status === 'listening');
    abortController.abort();
    await cancelled;
    await waitUntil(async () => (await environment.findAgent('editor')).status === 'inactive');
    await environment.hcom('send', '@editor', '--', 'kept');
    expect(await call('inbox')).toMatch(/bigboss -> editor:\n> kept$/);
    await waitUntil(async () => (await environment.findAgent('editor')).unread_count === 0);

    expect(JSON.parse(await call('events', { from: 'ana' })).data.text).toBe('yes');
    expect(await call('claim', { paths: ['src'] })).toContain(`Claimed ${environment.project}/src`);
    expect(await call('claim', { paths: ['src'], release: true })).toContain('Released');
  });

  test('a client spawns, inspects and kills agents, subject to agent restrictions', async () => {
    const environment = createTestEnvironment();
    const writer = await launchFakeAgent(environment);
    const formatRecord = (type: string, content: unknown) => JSON.stringify({ type, message: { role: type, content } });
    writeFileSync(
      JSON.parse(writer.buildPayload('Stop')).transcript_path,
      `${formatRecord('user', 'the question')}\n${formatRecord('assistant', [{ type: 'text', text: 'the answer' }])}\n`,
    );
    writeFileSync(join(environment.state, 'config.toml'), '[launch]\nspawn_count = 1\ntimeout = 0\n');
    const { call } = await connectMcpClient(environment, kind, 'editor');
    expect(await call('transcript', { agent: writer.name })).toMatch(/the question[\s\S]*the answer/);

    const name = /Names: (\w+)/.exec(await call('spawn', { cli: 'claude', headless: true, prompt: '-x' }))[1];
    expect((await environment.findAgent(name)).spawned_by).toBe('editor');
    expect(await call('spawn', { cli: 'claude', headless: true })).toMatch(/^FAILED .*the limit of 1/);
    await waitUntil(() => existsSync(join(environment.root, `fake-agents/${name}.env`)));
    await environment.hcom('term', 'inject', name, 'on screen');
    await waitUntil(async () => (await call('screen', { agent: name })).includes('on screen'));
    expect(await call('kill', { agents: [name] })).toContain(name);
    expect(await environment.findAgent(name)).toBeUndefined();

    await environment.run(['start', '--as', 'shell', '--headless', '--', 'cat']);
    expect(await call('send', { to: 'shell', text: 'ls' })).toMatch(/^FAILED .*--accept-all/);
  });
});

test('an unnamed client joins at its first call, and is stopped when it disconnects', async () => {
  const environment = createTestEnvironment();
  const { client, call } = await connectMcpClient(environment, 'stdio');
  expect(await environment.listAgents()).toEqual([]);
  const name = /^You are (\w+)/.exec(await call('list'))[1];
  expect(await environment.findAgent(name)).toBeDefined();
  await client.close();
  await waitUntil(async () => (await environment.listAgents()).length === 0);
});

test('a message that cannot be written to the client stays unread', async () => {
  const environment = createTestEnvironment();
  await environment.join('editor');
  await environment.hcom('send', '@editor', '--', 'precious');
  const server = spawn(shimPath, ['mcp', '--as', 'editor'], { env: environment.env, cwd: environment.project });
  environment.onClose(() => server.kill());
  server.stdout.destroy();
  server.stdin.write(
    `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'inbox', arguments: {} } })}\n`,
  );
  await once(server, 'exit');
  expect(await environment.readMessages('editor')).toMatchObject([{ text: 'precious' }]);
});

test('over HTTP, acting as a launched agent requires its token', async () => {
  const environment = createTestEnvironment();
  await environment.join('ana');
  const agent = await launchFakeAgent(environment);
  const { call } = await createHttpClient(environment);
  const params = { name: 'send', arguments: { to: 'ana', text: 'hi' } };
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  expect((await call('/mcp', request, headers)).body.error).toContain('/mcp?as=NAME');
  expect((await call(`/mcp?as=${agent.name}`, request, headers)).body.error).toContain('running elsewhere');
  expect((await call('/mcp?as=editor', [request], headers)).body.error).toContain('one JSON-RPC message');
  expect((await call('/mcp?as=editor', request, { 'mcp-protocol-version': '1999-01-01' })).status).toBe(400);
  expect((await call('/mcp?as=editor', { ...request, method: 'nonsense' })).body).toMatchObject({
    error: { code: -32601 },
  });
  await call('/mcp', request, { ...headers, 'hcom-process-id': agent.env.HCOM_PROCESS_ID });
  expect(await environment.readMessages('ana')).toEqual([{ id: expect.any(Number), from: agent.name, text: 'hi' }]);
});
