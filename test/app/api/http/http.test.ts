import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { streamEvents } from '../../../../src/app/api/http/event-stream.ts';
import { HttpExchange } from '../../../../src/app/api/http/exchange.ts';
import { appendEvent } from '../../../../src/store/events.ts';
import { getDenialReason, writeHooks } from '../../../features/user-hooks/support.ts';
import { launchFakeAgent } from '../../../support/fake-agent-cli.ts';
import { createTestRuntime } from '../../../support/runtime.ts';
import { createTestEnvironment } from '../../../support/test-environment.ts';
import { waitUntil } from '../../../support/wait-until.ts';
import { createHttpClient, reservePort } from './support.ts';

test('requests require the token, and are rejected from web pages and with a non-loopback Host', async () => {
  const environment = createTestEnvironment();
  const { call, open } = await createHttpClient(environment);
  const getStatus = async (headers = {}, path = '/list') => (await call(path, undefined, headers)).status;
  expect(await getStatus()).toBe(200);
  expect(await getStatus({ authorization: '' })).toBe(401);
  expect(await getStatus({ authorization: `Bearer ${'0'.repeat(48)}` }, '/events')).toBe(401);
  expect(await getStatus({ origin: 'https://page.example' })).toBe(403);
  expect(await getStatus({ 'sec-fetch-site': 'cross-site' })).toBe(403);
  expect(await getStatus({ host: 'localhost.rebound.example' })).toBe(403);
  expect(await getStatus({}, '/nowhere')).toBe(404);
  expect(await getStatus({}, '/send')).toBe(405);

  const [stream] = await once(open('/events'), 'response');
  stream.on('error', () => {}).resume();
  await environment.hcom('hub', 'url', '--new-token');
  expect(await getStatus()).toBe(401);
  await waitUntil(() => stream.destroyed);
});

test('/send and /list behave like the CLI commands', async () => {
  const environment = createTestEnvironment();
  await environment.join('ana');
  await environment.join('bob');
  const { call } = await createHttpClient(environment);
  expect((await call('/list')).body.map(({ name }) => name)).toEqual(['ana', 'bob']);
  expect(await call('/send', { to: 'ana', text: '--name bob', from: 'ci' })).toMatchObject({
    status: 200,
    body: { delivered_to: ['ana'] },
  });
  expect(await environment.readMessages('ana')).toMatchObject([{ from: 'ci', text: '--name bob' }]);
  for (const [body, error] of [
    [{ to: 'anna', text: 'x' }, 'Did you mean @ana?'],
    [{ too: 'ana', text: 'x' }, 'too'],
    ['{', 'must be JSON'],
  ] as const) {
    expect(await call('/send', body)).toEqual({ status: 400, body: { error: expect.stringContaining(error) } });
  }
  // If accepted, either query would send as the user.
  for (const query of ['as=', 'name=bob']) {
    expect((await call(`/send?${query}`, { to: 'ana', text: 'x' })).status, query).toBe(400);
  }

  const asked = call('/send?as=bob', { to: ['ana'], text: 'ready?', wait_seconds: 60 });
  const request = await waitUntil(async () => (await environment.readMessages('ana'))[0]);
  await environment.hcom('send', '--name', 'ana', '--reply-to', String(request.id), '--', 'yes');
  expect((await asked).body).toMatchObject({ answered: true, replies: [{ from: 'ana', text: 'yes' }], missing: [] });
  expect(await environment.readMessages('bob')).toEqual([]);
});

test('with http_port set, the URL is stable across restarts, and the event stream resumes without a gap', async () => {
  const environment = createTestEnvironment();
  await environment.join('ana');
  const reserved = await reservePort();
  await environment.hcom('config', 'http_port', reserved.port);
  expect((await environment.run(['hub', 'url'])).stderr).toContain(
    `cannot listen on port ${reserved.port} (EADDRINUSE)`,
  );
  await reserved.close();
  const client = await createHttpClient(environment);
  expect(client.url).toBe(`http://127.0.0.1:${reserved.port}`);
  const openEventStream = async (headers = {}) => {
    const [response] = await once(client.open('/events?type=message', undefined, headers), 'response');
    let stream = '';
    response.on('error', () => {}).on('data', (chunk) => (stream += chunk));
    const parseEvents = () =>
      [...stream.matchAll(/^id: (\d+)\ndata: (.*)\n\n/gm)].map(([, id, data]) => [id, JSON.parse(data).data.text]);
    return (count: number) => waitUntil(() => parseEvents().length >= count && parseEvents());
  };

  await environment.hcom('send', '@ana', '--', 'before');
  const first = await openEventStream();
  await environment.hcom('send', '@ana', '--', 'one\ntwo');
  const [[id, text]] = await first(1);
  expect(text).toBe('one\ntwo');
  await environment.hcom('hub', 'restart');
  await environment.hcom('send', '@ana', '--', 'missed');
  expect(await createHttpClient(environment)).toMatchObject({ url: client.url, token: client.token });
  const second = await openEventStream({ 'last-event-id': id });
  await environment.hcom('send', '@ana', '--', 'live');
  expect((await second(2)).map(([, text]) => text)).toEqual(['missed', 'live']);
  for (const query of ['typo=1', 'status=idle', 'agent=', 'after_id=x']) {
    expect((await client.call(`/events?${query}`)).status, query).toBe(400);
  }
});

test('a replay sends each match once and in order, for dense and sparse matches', async () => {
  const { environment, store } = createTestRuntime();
  const isMatch = (index: number) => index < 120 || index % 2500 === 0;
  const ids = store.write(() =>
    Array.from({ length: 5001 }, (_, index) => appendEvent(store, isMatch(index) ? 'life' : 'status', 'ana', {})),
  );
  const [response] = await once((await createHttpClient(environment)).open('/events?type=Life&after_id=0'), 'response');
  let stream = '';
  response.on('error', () => {}).on('data', (chunk) => (stream += chunk));
  await waitUntil(() => stream.includes(`id: ${ids.at(-1)}\ndata`));
  expect(stream.match(/\d+(?=\ndata)/g).map(Number)).toEqual(ids.filter((_, index) => isMatch(index)));
});

test('a stream whose filter matches nothing sends heartbeats while other events are logged', async () => {
  const { runtime, store } = createTestRuntime();
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const server = createServer((request, response) =>
    streamEvents(new HttpExchange(runtime, request, response)).catch(() => {}),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const [response] = await once(get(`http://127.0.0.1:${server.address().port}/events?type=message`), 'response');
  let stream = '';
  response.on('error', () => {}).on('data', (chunk) => (stream += chunk));
  appendEvent(store, 'status', 'ana', {});
  vi.advanceTimersByTime(15_000);
  await waitUntil(() => stream === 'retry: 1000\nid: 0\n\n:\n\n', { describe: () => stream });
});

test('HTTP hooks deliver messages and run user hooks, and a dropped response leaves messages unread', async () => {
  const environment = createTestEnvironment();
  const blockingCommand = 'hcom send @all --from gate -- waiting >&2; until [ -e open ]; do sleep 0.05; done';
  writeHooks(environment.state, [
    { name: 'no', trigger: 'pre_tool', run: 'echo deny: no' },
    { name: 'slow', trigger: 'user_prompt_submit', run: `[ -e open ] || { ${blockingCommand}; }` },
  ]);
  await environment.run(['start', '--as', 'ana'], { env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'c1' } });
  const { call, open } = await createHttpClient(environment);
  const createPayload = (hook_event_name: string, fields = {}) => ({
    session_id: 'c1',
    cwd: environment.project,
    hook_event_name,
    ...fields,
  });
  const prompt = createPayload('UserPromptSubmit', { prompt: 'go' });

  const dropped = open('/hooks/claude', prompt);
  await waitUntil(async () => (await environment.findAgent('ana')).unread_count === 1);
  dropped.destroy();
  await call('/list');
  await environment.start(['touch', 'open']).done;
  await waitUntil(async () => (await environment.findAgent('ana')).status === 'active');
  expect((await environment.findAgent('ana')).unread_count).toBe(1);

  expect((await call('/hooks/claude', prompt)).body.hookSpecificOutput.additionalContext).toContain('waiting');
  await waitUntil(async () => (await environment.findAgent('ana')).unread_count === 0);
  const tool = createPayload('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'ls' } });
  expect(getDenialReason({ reply: (await call('/hooks/claude', tool)).body })).toContain('no');
  expect(await call('/hooks/claude', { ...tool, session_id: 'stranger' })).toEqual({ status: 200, body: {} });
  expect((await call('/hooks/claude', {})).status).toBe(400);
  expect(await call('/hooks/claude', createPayload('SessionEnd', { reason: 'other' }))).toEqual({
    status: 200,
    body: {},
  });
  expect(await environment.listAgents()).toEqual([]);

  const launched = await launchFakeAgent(environment);
  const launchedPayload = { ...tool, session_id: launched.conversationId };
  expect((await call('/hooks/claude', launchedPayload)).body).toEqual({});
  const { body } = await call('/hooks/claude', launchedPayload, { 'hcom-process-id': launched.env.HCOM_PROCESS_ID });
  expect(getDenialReason({ reply: body })).toContain('no');
});
