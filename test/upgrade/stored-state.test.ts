import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { setTag } from '../../src/core/agents/transitions.ts';
import { findAgent } from '../../src/store/agents.ts';
import { findFreePort } from '../app/api/http/support.ts';
import { connectMcpClient } from '../app/api/mcp/support.ts';
import { relaunchAgents } from '../core/transcripts/support.ts';
import { startInProcessAgent } from '../features/workers/in-process-agent.ts';
import { FakeAgentCli, launchFakeAgent } from '../support/fake-agent-cli.ts';
import { openRuntime } from '../support/runtime.ts';
import { createTestEnvironment, parseJsonLines, type TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { restoreFixture, storedPids } from './restore-fixture.ts';

const luveConversationId = '77977de7-4ee6-4b86-abdb-b34252bac6a3';

/** Restores the device `desk`. With `hasLiveProcesses`, a `sleep` is the process of each launched agent. */
async function openFixture({ hasLiveProcesses = true } = {}) {
  const environment = createTestEnvironment();
  const webhookRequests = [];
  const server = createServer(async (request, response) => {
    webhookRequests.push({ url: request.url, body: await json(request) });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  environment.onClose(() => server.close().closeAllConnections());
  const pids = hasLiveProcesses ? Object.values(storedPids) : [];
  restoreFixture(environment, 'desk', {
    brokerUrl: `mqtt://127.0.0.1:${await findFreePort()}`,
    webhookUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    livePids: Object.fromEntries(pids.map((pid) => [pid, environment.start(['sleep', '600']).child.pid])),
  });
  return { environment, webhookRequests };
}

/** Returns a handle that fires hooks with the stored token and conversation of the live agent `buza`. */
function attachToBuza(environment: TestEnvironment) {
  const filePrefix = join(environment.root, 'stand-ins/buza');
  writeFileSync(`${filePrefix}.env`, 'HCOM_PROCESS_ID=ec22fdee-26d3-4e6a-9dd5-d9f5d9cb966d\nHCOM_TOOL=claude\n');
  const agent = new FakeAgentCli(environment, 'buza', filePrefix);
  agent.conversationId = '94269b24-59e3-45fb-887c-7113305b1057';
  return agent;
}

async function readJson(environment: TestEnvironment, ...args: string[]) {
  return JSON.parse(await environment.hcom(...args, '--json'));
}

/** Reads the messages of `name` until one contains `text`, and returns that one. */
function waitForMessage(environment: TestEnvironment, name: string, text: string) {
  return waitUntil(async () => (await environment.readMessages(name)).find((message) => message.text.includes(text)));
}

test('live and stopped agents are listed with their stored fields', async () => {
  const { environment } = await openFixture();
  const agents = Object.fromEntries((await environment.listAgents()).map((agent) => [agent.name, agent]));
  expect(Object.keys(agents).sort()).toEqual([
    'api-luna',
    'buza',
    'buza_explore_1',
    'client',
    'kira:BOXE',
    'nova',
    'repl',
  ]);
  expect(agents).toMatchObject({
    'api-luna': {
      tag: 'api',
      tool: 'adhoc',
      directory: environment.project,
      unread_count: 3,
      description: 'inactive: between commands',
    },
    buza: {
      tool: 'claude',
      status: 'listening',
      headless: true,
      hooks_bound: true,
      process_bound: true,
      session_id: '94269b24-59e3-45fb-887c-7113305b1057',
      launch_context: { batch_id: '75fed260', pane_id: '%0', terminal: 'tmux' },
      held: { reason: 'unknown-screen' },
    },
    buza_explore_1: { parent_name: 'buza', agent_id: 'a1' },
    client: { tool: 'mcp' },
    'kira:BOXE': { description: 'unreachable', unread_count: 1 },
    repl: { tool: 'cat', launch_context: { pane_id: '%1' } },
  });
  const stoppedAgents = await readJson(environment, 'list', '--stopped');
  expect(stoppedAgents.map(({ name }) => name).sort()).toEqual(['coder-luve', 'gone']);
});

test('agents whose processes ended before the upgrade are reported as lost', async () => {
  const { environment } = await openFixture({ hasLiveProcesses: false });
  await waitUntil(async () => !(await environment.findAgent('buza')));
  const events = await environment.listEvents('--agent', 'buza', '--action', 'stopped');
  expect(events).toMatchObject([{ data: { reason: 'lost' } }]);
});

test('the event log is complete, and new ids follow the stored ones', async () => {
  const { environment } = await openFixture();
  const storedEvents = (await environment.listEvents()).filter(({ id }) => id <= 46);
  expect(storedEvents.map(({ id }) => id)).toEqual(Array.from({ length: 42 }, (_, index) => index + 5));
  const { id } = JSON.parse(await environment.hcom('send', '--json', '@nova', '--', 'new'));
  expect(id).toBeGreaterThan(46);
});

test('unread messages are delivered once, with their ids, thread, intent, attachment and expiry', async () => {
  const { environment } = await openFixture();
  const messages = await environment.readMessages('luna');
  expect(messages).toMatchObject([
    { id: 15, from: 'nova', text: 'in a thread', thread: 'design' },
    {
      id: 16,
      from: 'nova',
      text: 'unread request',
      intent: 'request',
      attachments: [{ path: join(environment.project, 'notes.txt'), mime_type: 'text/plain', size: 6 }],
    },
    { id: 17, from: 'bigboss', text: 'with a ttl' },
  ]);
  const [{ data }] = await environment.listEvents('--sql', 'id = 17');
  expect(Math.round((Date.parse(data.expires_at) - Date.now()) / 86_400_000)).toBe(30);
  expect(await environment.readMessages('luna')).toEqual([]);
  expect(await readJson(environment, 'receipts', '17')).toMatchObject([{ state: 'delivered' }]);
});

test('a stopped agent receives its unread message when it joins again', async () => {
  const { environment } = await openFixture();
  await environment.join('gone');
  expect(await environment.readMessages('gone')).toMatchObject([{ id: 18, text: 'for a stopped agent' }]);
});

test('a request that was read can be answered', async () => {
  const { environment } = await openFixture();
  expect(await readJson(environment, 'receipts', '14')).toMatchObject([{ state: 'delivered' }]);
  await environment.hcom('send', '--name', 'luna', '--reply-to', '14', '--', 'the answer');
  expect(await waitForMessage(environment, 'nova', 'the answer')).toMatchObject({ from: 'luna' });
  expect(await readJson(environment, 'receipts', '14')).toMatchObject([{ state: 'answered' }]);
});

test("the loop breaker continues from an agent's stored chain depth", async () => {
  const { environment } = await openFixture();
  await environment.hcom('send', '--name', 'luna', '@buza', '--', 'second in the chain');
  expect(await environment.listEvents('--from', 'luna')).toMatchObject([{ data: { round: 2 } }]);
});

test('a missing transcript is an error for an agent that has completed a turn', async () => {
  const { environment } = await openFixture();
  expect(await environment.run(['transcript', 'buza'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('stand-ins/buza.jsonl'),
  });
});

test('a message to a thread reaches exactly its members', async () => {
  const { environment } = await openFixture();
  await environment.hcom('send', '-b', '--thread', 'design', '--', 'to the members');
  const { data } = (await environment.listEvents('--type', 'message', '--thread', 'design')).at(-1);
  expect([data.text, data.delivered_to.sort()]).toEqual(['to the members', ['luna', 'nova']]);
});

test('a hook agent keeps its token, its unread message and its instructions', async () => {
  const { environment } = await openFixture();
  const buza = attachToBuza(environment);
  const { context } = await buza.submitPrompt();
  expect(context).toMatch(/#41\b.*held/s);
  const instructions = (await buza.fireHook('SessionStart', { source: 'compact' })).context;
  expect(instructions).toContain('buza');
  expect(context).not.toContain(instructions.split('\n')[0]);
});

test("a claim denies another agent's edit", async () => {
  const { environment } = await openFixture();
  const buza = attachToBuza(environment);
  const editFile = async (path: string) =>
    (await buza.fireBeforeTool('Edit', { file_path: join(environment.project, path) })).reply.hookSpecificOutput;
  expect(await editFile('src/api/routes.ts')).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringMatching(/luna.*renaming routes/s),
  });
  expect((await editFile('src/other.ts'))?.permissionDecision).toBeUndefined();
});

test("a project's trusted hook runs until its script changes", async () => {
  const { environment } = await openFixture();
  const buza = attachToBuza(environment);
  const fetchPage = async () => (await buza.fireBeforeTool('WebFetch', { url: 'https://example.com' })).stdout;
  expect(await fetchPage()).toContain('no fetching');
  writeFileSync(join(environment.project, '.hcom/hooks/guard.sh'), 'echo "deny: no fetching at all"\n');
  expect(await fetchPage()).not.toContain('no fetching');
});

test("an agent's subscription fires", async () => {
  const { environment } = await openFixture();
  await environment.hcom('send', '-b', '@luna', '--thread', 'alerts', '--', 'disk full');
  expect((await waitForMessage(environment, 'nova', '[sub:sub-dc66deae]')).text).toContain('disk full');
});

test("an unrestricted external subscription's --on-hit message reaches a worker", async () => {
  const { environment } = await openFixture();
  // Only an unrestricted subscription may write to a worker, so one replaces the stored recipient.
  await environment.readMessages('nova');
  await environment.hcom('stop', 'nova');
  await startInProcessAgent(environment, 'worker', 'nova', '--', 'tr', 'a-z', 'A-Z');
  await environment.hcom('send', '-b', '@luna', '--thread', 'builds', '--', 'build 7');
  const listTexts = async (...filters: string[]) =>
    (await environment.listEvents('--type', 'message', ...filters)).map(({ data }) => data.text).join('\n');
  await waitUntil(async () => (await listTexts('--from', 'nova')).includes('BUILD SEEN'), { describe: listTexts });
  expect(await listTexts('--mention', 'ci')).toContain('[sub:sub-50514700]');
});

test('an MCP client keeps its name and its restriction, and only a program with --accept-all takes its messages', async () => {
  const { environment } = await openFixture();
  await startInProcessAgent(environment, 'worker', 'words', '--', 'wc', '-w');
  const { call } = await connectMcpClient(environment, 'stdio', 'client');
  expect(await call('send', { to: ['words'], text: 'refused' })).toMatch(/^FAILED .*--accept-all/s);
  expect(await call('send', { to: ['repl'], text: 'accepted' })).toContain('Sent to');
  expect(await environment.listEvents('--from', 'client')).toMatchObject([
    { data: { text: 'accepted', delivered_to: ['repl'] } },
  ]);
});

test('a queued webhook job is sent with its stored payload', async () => {
  const { environment, webhookRequests } = await openFixture();
  await environment.getDaemonPid();
  await waitUntil(() => webhookRequests.length > 0);
  const context = {
    agent: 'luve',
    tag: 'coder',
    cli: 'claude',
    model_name: '',
    session_id: luveConversationId,
    working_dir: environment.project,
    turn_number: 1,
    tool_name: 'Bash',
    tool_args: '{"command":"ls"}',
    tool_kind: 'shell',
    command: 'ls',
    files: [],
    call_id: 'toolu_1',
    result: 'done',
    success: true,
    duration_ms: 8,
  };
  expect(webhookRequests).toMatchObject([
    { url: '/audit', body: { events: [{ id: 1, hook_name: 'audit', trigger: 'post_tool', context }] } },
  ]);
});

test('a stopped agent resumes with its arguments, tag, transcript and subscription', async () => {
  const { environment } = await openFixture();
  expect(await environment.hcom('transcript', 'luve')).toContain('first prompt');
  // Installs the fake `claude`.
  await launchFakeAgent(environment);
  const { agent } = await relaunchAgents(environment, ['r', 'luve']);
  agent.conversationId = luveConversationId;
  expect(agent.launchArgs.slice(-5)).toEqual([
    '--model',
    'opus',
    '--permission-mode=default',
    '--resume',
    luveConversationId,
  ]);
  expect(agent.launchEnv.PWD).toBe(environment.project);
  expect(await agent.getRow()).toMatchObject({ name: 'coder-luve', headless: true });
  await agent.fireHook('SessionStart', { source: 'resume' });
  await agent.submitPrompt();
  await environment.hcom('send', '-b', '@luna', '--thread', 'reviews', '--', 'please review');
  await waitUntil(async () => (await agent.fireAfterTool()).context.includes('[sub:sub-f701b2d2]'));
});

test('killing a stored agent leaves a new pane with the same id open', async () => {
  const { environment } = await openFixture();
  const newAgent = await launchFakeAgent(environment);
  expect((await newAgent.getRow()).launch_context.pane_id).toBe('%0');
  await environment.hcom('kill', 'buza');
  await environment.hcom('term', 'inject', newAgent.name, 'still open');
  await waitUntil(async () => (await environment.hcom('term', newAgent.name)).includes('still open'));
});

test('a bundle is readable with its file', async () => {
  const { environment } = await openFixture();
  expect(await readJson(environment, 'bundle', 'show', 'bundle:d51a1c4c')).toMatchObject({
    title: 'Parser fix',
    description: 'tests pass',
    refs: { events: ['1-3'], files: ['notes.txt'] },
  });
  expect(await environment.hcom('bundle', 'cat', 'bundle:d51a1c4c')).toContain('notes.txt');
});

test('global and per-agent settings apply', async () => {
  const { environment } = await openFixture();
  expect(await environment.hcom('config', 'hints')).toContain('be brief');
  expect(await environment.hcom('config', '-i', 'luna', 'timeout')).toContain('77');
});

test('the archive is readable, and reading does not modify it', async () => {
  const { environment } = await openFixture();
  const archivePath = join(environment.state, 'archive/session-2027-01-08_121414.536/data.db');
  const originalBytes = readFileSync(archivePath);
  expect(await environment.hcom('archive', '1')).toContain('before the reset');
  expect(await readJson(environment, 'archive', '1', 'agents')).toMatchObject([{ name: 'early', tool: 'adhoc' }]);
  const events = parseJsonLines(await environment.hcom('events', '--all', '--full', '--from', 'bigboss'));
  expect(events.map(({ id }) => id)).toEqual([3, 17, 18, 41]);
  expect(readFileSync(archivePath).equals(originalBytes)).toBe(true);
});

test('agent records are read with their kinds and property names, and written back with the same keys', async () => {
  const { environment } = await openFixture();
  const { store } = openRuntime(environment);
  const readStoredRecord = (name: string) =>
    JSON.parse(store.getColumn('SELECT record FROM agents WHERE name = ?', name)[0]);
  const expectedAgents = {
    luve: {
      ...{
        kind: 'launched',
        deliveryMode: 'hooks',
        hasPromptUi: true,
        hasInstructions: true,
        privateDirectoryName: '1d6860da',
      },
      ...{ lastStopReason: 'turn-end', continuationCount: 2, stopGateCount: 1, chainDepth: 1 },
      adapterState: { mayBypass: 'no' },
      pane: { ownershipToken: '6cde0afaa2eb' },
    },
    buza: { kind: 'launched', wakeBlocker: { kind: 'unknown-screen' } },
    buza_explore_1: { kind: 'subagent' },
    repl: { kind: 'program', deliveryMode: 'paste', executesMessages: true, acceptsAllSenders: true },
    client: { kind: 'mcp-client' },
    luna: { kind: 'joined', deliveryMode: 'pull', privateDirectoryName: 'luna' },
    'kira:BOXE': { kind: 'remote', device: { deliveryMode: 'pull' } },
  };
  for (const [name, expected] of Object.entries(expectedAgents)) {
    const recordBefore = readStoredRecord(name);
    const agent = findAgent(store, name);
    expect(agent).toMatchObject(expected);
    setTag(store, agent, 'changed');
    const { kind, runId, privateDirectoryName } = agent;
    expect(readStoredRecord(name)).toEqual({ ...recordBefore, tag: 'changed', kind, runId, privateDirectoryName });
  }
});
