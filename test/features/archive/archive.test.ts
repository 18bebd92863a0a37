import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { registerAgent } from '../../../src/core/lifecycle/join.ts';
import { enqueueNotice } from '../../../src/core/messaging/enqueue.ts';
import { resetLog } from '../../../src/features/archive/reset.ts';
import { withReadOnlyDatabase } from '../../../src/store/archive.ts';
import { createShellEntry, writeLog } from '../../core/events/log.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestRuntime } from '../../support/runtime.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { createSubscription, waitForNotice } from '../subscriptions/notices.ts';

const dayMs = 86_400_000;

test('reset archives all events, ends pending waits, and never reuses an event id', async () => {
  const environment = createTestEnvironment();
  const running = await launchFakeAgent(environment);
  for (const name of ['luna', 'nova']) await environment.join(name);
  await environment.hcom('send', '@luna', '--', 'unread');
  await environment.hcom('claim', 'a.ts');
  await createSubscription(environment, '--type', 'life', '--type', 'status', '--agent', 'nobody', '-b');
  const listening = environment.run(['listen', '--name', 'nova']);
  await waitUntil(async () => (await environment.findAgent('nova')).status === 'listening');
  const before = await environment.listEvents();

  expect(await environment.hcom('reset')).toContain(`hcom kill ${running.name}\n`);
  expect(await listening).toMatchObject({ code: 0, stderr: '[nova was stopped]\n' });
  expect(await environment.listAgents()).toEqual([]);
  expect(await environment.hcom('claims')).toBe('No claims.\n');
  expect(await environment.hcom('events', 'sub', 'list')).toBe('No active subscriptions\n');
  const after = await environment.listEvents();
  expect(after).toMatchObject([{ data: { action: 'reset' } }]);
  expect(after[0].id).toBeGreaterThan(before.at(-1).id);
  expect(await environment.listEvents('--all')).toEqual([...before, ...after]);
  expect(await environment.hcom('kill', running.name)).toContain('Sent SIGTERM');

  await environment.join('luna');
  expect(await environment.readMessages('luna')).toEqual([]);
  await createSubscription(environment, '--from', 'ci', '--name', 'luna');
  await environment.hcom('send', '@bigboss', '--from', 'ci', '--', 'still works');
  await waitForNotice(environment, 'luna', 'still works');
});

test('reset archives writes that occur during its copy', async () => {
  const { runtime, store, environment } = createTestRuntime('luna');
  // The copy is synchronous, and the final transaction runs in a later event loop iteration.
  const resetting = resetLog(runtime, 'user');
  store.write(() =>
    registerAgent(store, { kind: 'joined', name: 'nova', tool: 'adhoc', deliveryMode: 'pull', directory: '/' }),
  );
  const lateMessageId = enqueueNotice(store, 'nova', 'just in time');
  const { archive, stopped } = await resetting;

  expect(stopped.map(({ name }) => name)).toEqual(['luna', 'nova']);
  expect(await environment.listEvents()).toMatchObject([{ data: { action: 'reset' } }]);
  expect(await environment.listEvents('--all', '--type', 'message')).toMatchObject([{ id: lateMessageId }]);
  expect(await environment.hcom('archive', '1', 'agents')).toContain('nova');
  const deliveries = withReadOnlyDatabase(archive.database, (database) =>
    database.prepare('SELECT * FROM deliveries').all(),
  );
  expect(deliveries).toMatchObject([{ messageId: lateMessageId, recipient: 'nova', state: 'queued' }]);
});

test('archives are listed newest first, and selected by index or name', async () => {
  const environment = createTestEnvironment();
  const readArchiveJson = async (...args: string[]) => JSON.parse(await environment.hcom('archive', ...args, '--json'));
  expect(await readArchiveJson()).toEqual({ archives: [], count: 0 });
  await environment.join('luna');
  await environment.hcom('send', '@luna', '--', 'hello');
  await environment.hcom('reset');
  await environment.hcom('reset');
  const { archives } = await readArchiveJson();
  expect(archives).toMatchObject([
    { index: 1, events: 1, instances: 0 },
    { index: 2, instances: 1 },
  ]);
  expect(statSync(join(archives[1].path, 'data.db')).mode & 0o777).toBe(0o600);
  expect(await readArchiveJson('--here')).toMatchObject({ count: 1, archives: [{ name: archives[1].name }] });
  expect(await readArchiveJson(archives[1].name, '--sql', "msg_text = 'hello'")).toMatchObject([
    { instance: 'ext_bigboss' },
  ]);
  expect(await readArchiveJson('2', 'agents', '--sql', "tool = 'adhoc'")).toMatchObject([
    { name: 'luna', directory: environment.project },
  ]);
  expect(await environment.hcom('archive', '2', '--last', '1')).toMatch(/^[^\n]*"hello"\n$/);
  expect((await environment.run(['archive', '3'])).stderr).toContain("no archive '3'");
});

test('reset changes nothing if the archive write fails, or an agent omits --go', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  expect(await agent.run('reset', 'all')).toMatchObject({ code: 0, stdout: expect.stringContaining('--go') });
  writeFileSync(join(environment.state, 'archive'), '');
  expect(await environment.run(['reset'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Nothing was reset'),
  });
  expect(await environment.listAgents()).toHaveLength(1);
});

test('the error for a corrupt archive names the archive, not the live database', async () => {
  const environment = createTestEnvironment();
  const path = join(environment.createDirectory('home/.hcom/archive/session-1'), 'data.db');
  writeFileSync(path, 'not a database, though long enough to pass for the start of one');
  for (const line of ['archive', 'archive 1', 'archive 1 --sql 1', 'events --all']) {
    expect((await environment.run(line.split(' '))).stderr).toContain(`${path} is damaged`);
  }
});

test('reset hooks keeps the log, and reset all also archives the settings', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  await environment.hcom('config', 'tag', 'api');
  await environment.hcom('hooks', 'add', 'claude');
  expect(await environment.hcom('reset', 'hooks')).toContain('hooks removed');
  expect(await environment.listAgents()).toHaveLength(1);
  await environment.hcom('reset', 'all');
  expect(await environment.hcom('config', 'tag')).toContain('not set');
  const [{ path }] = JSON.parse(await environment.hcom('archive', '--json')).archives;
  expect(existsSync(join(path, 'config.toml'))).toBe(true);
});

test('the daemon archives old status events, and keeps messages and the last event', async () => {
  const environment = createTestEnvironment();
  const ids = writeLog(environment, [
    ['message', 'luna', { from: 'luna', text: 'old mail' }, 90 * dayMs],
    ...Array.from({ length: 1200 }, (_, index) => createShellEntry('luna', 'old', (index < 700 ? 80 : 8) * dayMs)),
    createShellEntry('luna', 'recent', 6 * dayMs),
    createShellEntry('luna', 'old but last', 9 * dayMs),
  ]);
  await environment.getDaemonPid();
  await waitUntil(async () => (await environment.listEvents()).length <= 3);
  expect((await environment.listEvents()).map(({ id }) => id)).toEqual([ids[0], ...ids.slice(-2)]);
  expect((await environment.listEvents('--all')).map(({ id }) => id)).toEqual(ids);
  expect((await environment.listEvents('--all', '--last', '600')).map(({ id }) => id)).toEqual(ids.slice(-600));
  expect(JSON.parse(await environment.hcom('archive', '--json')).archives).toMatchObject([
    { events: 500 },
    { events: 700 },
  ]);
});
