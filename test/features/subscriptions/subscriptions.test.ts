import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { createSubscription, listNotices, waitForNotice, waitForSubscriptionsProcessed } from './notices.ts';

async function createEnvironmentWithAgents(...names: string[]) {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  for (const name of names) await environment.join(name);
  return environment;
}

const sendToUser = (environment: TestEnvironment, from: string, text: string) =>
  environment.hcom('send', '@bigboss', '--from', from, '--', text);
const listSubscriptions = async (environment: TestEnvironment) =>
  JSON.parse(await environment.hcom('events', 'sub', 'list', '--json'));

test('a subscription has a stable id, matches only later events, and is removed by unsub', async () => {
  const environment = await createEnvironmentWithAgents('luna');
  await sendToUser(environment, 'ci', 'before');
  const id = await createSubscription(environment, '--from', 'ci', '--from', 'cd', '--name', 'luna');
  const again = await environment.hcom('events', 'sub', '--from', 'cd', '--from', 'ci', '--for', 'luna');
  expect(again).toBe(`Subscription ${id} already exists\n`);
  expect(await environment.hcom('events', 'sub', 'list')).toMatch(
    new RegExp(`^ID +FOR +MODE +FILTER\n${id} +luna +continuous +--from cd --from ci\n`),
  );
  await sendToUser(environment, 'ci', 'after');
  await waitForNotice(environment, 'luna', 'after');
  const [{ id: eventId }] = await environment.listEvents('--from', 'ci', '--last', '1');
  expect(await environment.readMessages('luna')).toMatchObject([
    { from: '[hcom-events]', text: `@luna [sub:${id}] | #${eventId} | message | ext_ci | from:ci | "after"` },
  ]);
  expect(await environment.hcom('events', 'unsub', id.slice(4))).toBe(`Removed ${id}\n`);
  expect((await environment.run(['events', 'unsub', id])).code).toBe(1);
  await sendToUser(environment, 'ci', 'unheard');
  await waitForSubscriptionsProcessed(environment);
  expect(await environment.readMessages('luna')).toEqual([]);
});

test('invalid subscriptions are rejected and not stored', async () => {
  const environment = await createEnvironmentWithAgents('luna');
  const getSubscribeError = async (...args: string[]) => {
    const { code, stderr } = await environment.run(['events', 'sub', ...args]);
    return `${code} ${stderr}`;
  };
  expect(await getSubscribeError('--type', 'life')).toMatch(/^1 .*who you are/);
  expect(await getSubscribeError('--name', 'luna')).toMatch(/^1 .*specify the events/);
  expect(await getSubscribeError('nonsense', '=', '1', '-b')).toMatch(/^2 .*no such column/);
  expect(await getSubscribeError('--type', 'life', '--as', 'luna')).toMatch(/^1 .*--for luna/);
  expect(await getSubscribeError('--type', 'life', '-b', '--on-hit', 'to whom?')).toMatch(/^1 .*no recipient/);
  expect((await listSubscriptions(environment)).map(({ filter }) => filter)).toEqual(['auto_subscribe: collision']);
});

test("unread notices are merged, and neither notices nor the owner's own events trigger a subscription", async () => {
  const environment = await createEnvironmentWithAgents('luna');
  await createSubscription(environment, '--type', 'message', '--name', 'luna');
  await environment.hcom('send', '@bigboss', '--name', 'luna', '--', 'my own');
  for (let step = 1; step <= 13; step++) await sendToUser(environment, 'ci', `step ${step}`);
  await waitForNotice(environment, 'luna', 'step 13');
  const messages = await environment.readMessages('luna');
  expect(messages).toHaveLength(1);
  expect(messages[0].text.match(/step \d+/g)).toEqual([4, 5, 6, 7, 8, 9, 10, 11, 12, 13].map((step) => `step ${step}`));
  expect(messages[0].text).toContain('and 3 earlier notices');
  await sendToUser(environment, 'ci', 'fresh');
  expect((await waitForNotice(environment, 'luna', 'fresh')).split('\n')).toHaveLength(1);
});

test('raw SQL with --once and --on-hit fires once, including for an event logged while no daemon ran', async () => {
  const environment = await createEnvironmentWithAgents('luna', 'nova');
  const args = ["msg_text LIKE 'go%'", '--once', '--on-hit', '@nova your turn', '--name', 'luna'];
  expect(await environment.hcom('events', 'sub', ...args)).toMatch(/^sub-[0-9a-f]{8}\n/);
  await environment.hcom('hub', 'stop');
  await sendToUser(environment, 'ci', 'go 1');
  await sendToUser(environment, 'ci', 'go 2');
  await waitForSubscriptionsProcessed(environment, '--sql', '1');
  expect(await listNotices(environment, 'luna')).toEqual([expect.stringMatching(/"go 1"$/)]);
  expect(await environment.readMessages('nova')).toMatchObject([{ from: 'luna', text: '@nova your turn' }]);
});

test('two --on-hit subscriptions do not trigger each other', async () => {
  const environment = await createEnvironmentWithAgents('luna', 'nova');
  await createSubscription(environment, '--from', 'nova', '--on-hit', '@nova ping', '--name', 'luna');
  await createSubscription(environment, '--from', 'luna', '--on-hit', '@luna pong', '--name', 'nova');
  await environment.hcom('send', '@bigboss', '--name', 'nova', '--', 'start');
  await waitForNotice(environment, 'nova', 'ping');
  await waitForSubscriptionsProcessed(environment);
  expect(await environment.listEvents('--from', 'nova')).toHaveLength(1);
});

test("a stopped agent's subscriptions are inactive and unlisted until it rejoins", async () => {
  const environment = await createEnvironmentWithAgents('luna');
  const id = await createSubscription(environment, '--from', 'ci', '--name', 'luna');
  await environment.hcom('stop', 'luna');
  expect(await listSubscriptions(environment)).toEqual([]);
  await sendToUser(environment, 'ci', 'missed');
  await waitForSubscriptionsProcessed(environment);
  await environment.join('luna');
  await sendToUser(environment, 'ci', 'heard');
  await waitForNotice(environment, 'luna', id);
  expect(await listNotices(environment, 'luna')).toEqual([expect.not.stringContaining('missed')]);
});

test('threads, request watches and auto_subscribe presets are listed, and are removed by unsub', async () => {
  const environment = await createEnvironmentWithAgents('luna', 'nova');
  await environment.hcom('send', '@nova', '--thread', 'api', '--intent', 'request', '--name', 'luna', '--', 'well?');
  const listOwnSubscriptions = async () => (await listSubscriptions(environment)).filter((row) => row.for === 'luna');
  expect(await listOwnSubscriptions()).toMatchObject([
    { mode: 'continuous', filter: 'auto_subscribe: collision' },
    { mode: 'thread', filter: '--thread api' },
    { mode: 'once', id: expect.stringMatching(/^reqwatch-\d+-nova$/) },
  ]);
  for (const { id } of await listOwnSubscriptions()) await environment.hcom('events', 'unsub', id);
  expect(await listOwnSubscriptions()).toEqual([]);
  await environment.hcom('send', '--thread', 'api', '--from', 'ci', '--', 'news');
  expect(await environment.readMessages('luna')).toEqual([]);
});

test('auto_subscribe can be set globally or per agent', async () => {
  const environment = await createEnvironmentWithAgents('luna', 'nova');
  await environment.hcom('config', 'auto_subscribe', 'created');
  await environment.hcom('config', '-i', 'nova', 'auto_subscribe', 'stopped, blocked, file_edit');
  const worker = await launchFakeAgent(environment);
  await worker.fireBeforeTool('Write', { file_path: `${environment.project}/a.ts` });
  await worker.fireHook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'rm -r build' } });
  await environment.hcom('kill', worker.name);
  await waitForSubscriptionsProcessed(environment);
  const listNoticesAboutWorker = async (name: string) =>
    (await environment.readMessages(name)).flatMap(({ text }) => text.split(`| ${worker.name} | `)[1] ?? []).sort();
  expect(await listNoticesAboutWorker('luna')).toEqual(['created | by:user']);
  expect(await listNoticesAboutWorker('nova')).toEqual([
    expect.stringMatching(/^active \| tool:Write \| .*\/a\.ts$/),
    'blocked | approval | rm -r build',
    'stopped | by:user',
  ]);
});

test("HCOM_AUTO_SUBSCRIBE at a launch becomes that agent's setting", async () => {
  const environment = await createEnvironmentWithAgents();
  await launchFakeAgent(environment, { env: { HCOM_AUTO_SUBSCRIBE: 'blocked' } });
  expect(await listSubscriptions(environment)).toMatchObject([{ filter: 'auto_subscribe: blocked' }]);
});

test('a subscription with non-terminating SQL is removed, and other subscriptions keep working', async () => {
  const environment = await createEnvironmentWithAgents('luna', 'nova');
  const infiniteQuery = '(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n)';
  const id = await createSubscription(
    environment,
    `CASE WHEN msg_text = 'boom' THEN ${infiniteQuery} END`,
    '--name',
    'luna',
  );
  await createSubscription(environment, "msg_text = 'boom'", '--name', 'nova');
  await sendToUser(environment, 'ci', 'boom');
  await waitForNotice(environment, 'luna', `[sub:${id}] has ended, because its SQL failed: it needs more than 2 s`);
  await waitForNotice(environment, 'nova', 'boom');
  expect(JSON.stringify(await listSubscriptions(environment))).not.toContain(id);
});

test('subscriptions enforce the same agent restrictions as send', async () => {
  const environment = await createEnvironmentWithAgents('luna');
  const agent = await launchFakeAgent(environment);
  const launched = await environment.run(['start', '--as', 'shell', '--headless', '--', 'bash', '--norc']);
  expect(launched.stdout).toContain('Names: shell');
  await agent.run('events', 'sub', '--from', 'ci', '-b', '--on-hit', '@shell touch owned');
  await agent.run('events', 'sub', '--from', 'ci', '--as', 'boss', '--on-hit', '@luna obey');
  await sendToUser(environment, 'ci', 'now');
  await waitForNotice(environment, 'bigboss', 'may run its mail as commands');
  expect(await environment.listEvents('--mention', 'shell')).toEqual([]);
  expect(await environment.readMessages('luna')).toMatchObject([{ from: 'boss', via: agent.name }]);
  const otherSubscriptionId = await createSubscription(environment, '--type', 'life', '--name', 'luna');
  const { code, stderr } = await agent.run('events', 'unsub', otherSubscriptionId, '--name', 'luna');
  expect([code, stderr]).toEqual([1, expect.stringContaining('belongs to luna')]);
});

test("two agents subscribed to each other's idle status do not wake each other indefinitely", async () => {
  const environment = await createEnvironmentWithAgents();
  const [first, second] = [await launchFakeAgent(environment), await launchFakeAgent(environment)];
  await first.run('events', 'sub', '--idle', second.name);
  await second.run('events', 'sub', '--idle', first.name);
  await first.submitPrompt();
  await first.endTurn();
  await waitForNotice(environment, second.name, 'listening');
  expect((await second.submitPrompt('<hcom>')).context).toContain(`${first.name} | listening`);
  await second.endTurn();
  await waitForNotice(environment, first.name, 'listening');
  expect(await first.getRow()).toMatchObject({ unread_count: 1, held: null });
});

test('listen returns on a recent match, a later match or a message, but not on its own status event', async () => {
  const environment = await createEnvironmentWithAgents('luna', 'nova');
  const listen = (...args: string[]) => environment.run(['listen', '--json', '--name', 'luna', ...args]);
  expect((await listen('0', '--status', 'listening')).code).toBe(1);
  const waiting = listen('--sql', 'stopped:nova');
  await waitUntil(async () => (await environment.findAgent('luna')).status_context.startsWith('filter:sub-'));
  await environment.hcom('stop', 'nova');
  expect(JSON.parse((await waiting).stdout)).toMatchObject({
    matched: true,
    notification: expect.stringContaining('life | nova | stopped'),
  });
  const recent = JSON.parse((await listen('--action', 'stopped')).stdout);
  expect(Object.keys(recent)).toEqual(['data', 'event_id', 'instance', 'type']);
  const interrupted = listen('--idle', 'nobody');
  await environment.hcom('send', '@luna', '--', 'hello');
  expect(JSON.parse((await interrupted).stdout).text).toBe('hello');
});
