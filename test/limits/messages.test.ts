import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { registerAgent } from '../../src/core/lifecycle/join.ts';
import { createBulkReader } from '../../src/core/lifecycle/listen.ts';
import { setStatus } from '../../src/core/lifecycle/status.ts';
import { deliverMessages } from '../../src/core/messaging/deliver.ts';
import { reportHeldMessages } from '../../src/core/messaging/delivery-notices.ts';
import { enqueueMessage, enqueueNotice } from '../../src/core/messaging/enqueue.ts';
import { logError, readErrorLog } from '../../src/core/runtime/log.ts';
import { preparePaths } from '../../src/core/runtime/paths.ts';
import { findAgent } from '../../src/store/agents.ts';
import { iterateUnreadMessages } from '../../src/store/deliveries.ts';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestRuntime, patchAgent } from '../support/runtime.ts';
import { readAddress } from '../support/shim-client.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

const buildMessage = (from: string, to: string, text: string) =>
  ({ from, text, sender_kind: 'instance', scope: 'mentions', delivered_to: [to], mentions: [to] }) as const;

test.each(['start', 'stop'])(
  'a message of 1 MiB arrives intact, and one byte more is rejected (hub %s)',
  async (action) => {
    const { environment } = createTestRuntime('luna');
    await environment.hcom('hub', action);
    const input = 'é'.repeat(2 ** 19);
    const result = await environment.run(['send', '@luna'], { input: `${input}!` });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('limit of 1048576 bytes') });
    await environment.runChecked(['send', '@luna'], { input });
    expect((await environment.readMessages('luna')).map(({ text }) => text === input)).toEqual([true]);
  },
);

test('a tag is limited to 64 characters', async () => {
  const environment = createTestEnvironment();
  await environment.join('ann', '--tag', 't'.repeat(64));
  const result = await environment.run(['start', '--as', 'bob', '--tag', 't'.repeat(65)]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('up to 64') });
});

test('a batch ends with the message that takes it over 4,000,000 characters', async () => {
  const { store } = createTestRuntime('luna');
  for (const length of [1e6, 1e6, 1e6, 1e6, 1, 1])
    enqueueMessage(store, buildMessage('ann', 'luna', 'x'.repeat(length)));
  const reader = createBulkReader(
    () => '',
    async () => {},
  );
  const readBatch = async () => (await deliverMessages(store, findAgent(store, 'luna'), reader)).messages.length;
  expect([await readBatch(), await readBatch()]).toEqual([5, 1]);
});

test('senders to a busy agent get a held notice after 20 times the normal delay', () => {
  const { store } = createTestRuntime('ann', 'luna');
  patchAgent(store, 'luna', { deliveryMode: 'hooks' });
  setStatus(store, findAgent(store, 'luna'), { value: 'active', context: 'tool:Bash' });
  const before = Date.now();
  enqueueMessage(store, buildMessage('ann', 'luna', 'hi'));
  reportHeldMessages(store, 30_000, before + 599_999);
  expect([...iterateUnreadMessages(store, 'ann')]).toEqual([]);
  reportHeldMessages(store, 30_000, Date.now() + 600_000);
  expect([...iterateUnreadMessages(store, 'ann')]).toMatchObject([
    { data: { text: expect.stringContaining('held for 10m') } },
  ]);
});

test("a tool call's detail is truncated to 4,000 characters in the log, and to 200 in the list", async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const getStoredLengths = async (length: number) => {
    await agent.fireBeforeTool('Bash', { command: 'x'.repeat(length) });
    return [
      (await environment.listEvents('--type', 'status')).at(-1).data.detail.length,
      (await agent.getRow()).status_detail.length,
    ];
  };
  expect([await getStoredLengths(200), await getStoredLengths(4000), await getStoredLengths(4001)]).toEqual([
    [200, 200],
    [4000, 200],
    [4000, 200],
  ]);
});

test('the error log rotates above 1 MiB, and keeps one old file', () => {
  const paths = preparePaths(createTestEnvironment().env, '/');
  for (let index = 0; index < 2000; index++) logError(paths, 'test', `${index} `.padEnd(1500, 'x'));
  expect(statSync(`${paths.log}.1`).size).toBeLessThan(2 ** 20 + 2000);
  const firstKept = Number.parseInt(readErrorLog(paths)[0].message, 10);
  expect(readFileSync(`${paths.log}.1`, 'utf8').trimEnd().split('\n').at(-1)).toContain(`"${firstKept - 1} `);
});

test('the daemon closes a connection whose request exceeds 40 MiB or stalls, and keeps running', async () => {
  const environment = createTestEnvironment();
  const pid = await environment.getDaemonPid();
  const { port, clientToken } = readAddress(environment);
  const sendUntilClosed = (bytes: Buffer) => {
    const socket = connect(port, '127.0.0.1').resume();
    socket.write(Buffer.concat([Buffer.from(`hcom2${clientToken}`), bytes]));
    return once(socket, 'close').catch(() => {});
  };
  const order: string[] = [];
  await Promise.all([
    sendUntilClosed(Buffer.from('stalled')).then(() => order.push('stalled')),
    sendUntilClosed(Buffer.alloc(40 * 2 ** 20 + 1, 'x')).then(() => order.push('too large')),
  ]);
  expect([order, await environment.getDaemonPid()]).toEqual([['too large', 'stalled'], pid]);
});

test('ten times the typical load works: 300 agents, a 50 kB broadcast and a backlog of 10,000', async () => {
  const { environment, store } = createTestRuntime();
  store.write(() => {
    for (let index = 0; index < 300; index++)
      registerAgent(store, {
        kind: 'joined',
        name: `a${index}`,
        tag: 'team',
        tool: 'adhoc',
        deliveryMode: 'pull',
        directory: '/',
      });
    for (let index = 0; index < 10_000; index++) enqueueNotice(store, 'a0', `${index}`);
  });
  await environment.getDaemonPid();
  const longText = 'a line of a long brief\n'.repeat(2200);
  expect(await environment.hcom('send', '@team', '--', longText)).toBe('Sent to 300 agents\n');
  expect((await environment.listAgents()).map((row) => row.unread_count)).toEqual([10_001, ...Array(299).fill(1)]);
  expect(await environment.readMessages('a299')).toMatchObject([{ text: longText }]);
  const texts = [];
  while (texts.length < 10_001) texts.push(...(await environment.readMessages('a0')).map(({ text }) => text));
  expect(texts).toEqual([...Array.from({ length: 10_000 }, (_, index) => `@team-a0 ${index}`), longText]);
  await environment.hcom('stop', 'all');
  expect(await environment.listAgents()).toEqual([]);
});

test('one paste contains up to 30,000 characters, and the next one the rest', async () => {
  const { environment, store } = createTestRuntime();
  const agent = await launchFakeAgent(environment, { hasPrompt: true, env: { FAKE_AGENT_NO_HOOKS: '1' } });
  store.write(() => {
    patchAgent(store, agent.name, { deliveryMode: 'paste', hasInstructions: true });
    for (const text of ['a'.repeat(29_800), 'b'.repeat(200)])
      enqueueMessage(store, buildMessage('ann', agent.name, text));
  });
  await waitUntil(() => agent.readLog('prompt').length === 2);
  expect(agent.readLog('prompt').map((text) => /a{9,}|b{9,}/.exec(text)[0].length)).toEqual([29_800, 200]);
});
