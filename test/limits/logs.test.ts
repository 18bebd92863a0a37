import { existsSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runUserQueries } from '../../src/core/events/sql/run.ts';
import { sendMessage } from '../../src/core/messaging/send.ts';
import { MemoryWatcher } from '../../src/features/file-inboxes/memory-watcher.ts';
import { listProcesses } from '../../src/lib/process/process-table.ts';
import { insertEvents } from '../../src/store/archive.ts';
import { formatTimestamp, getLastEventId } from '../../src/store/events.ts';
import { createShellEntry, writeLog } from '../core/events/log.ts';
import { createBridge, formatInboxLine } from '../features/file-inboxes/inboxes.ts';
import { createSubscription, waitForNotice } from '../features/subscriptions/notices.ts';
import { sendAndWaitForReply, startInProcessAgent } from '../features/workers/in-process-agent.ts';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestRuntime } from '../support/runtime.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

const makeText = (length: number) => 'x'.repeat(length);
const getLongestRun = (output: string, character = 'x') =>
  Math.max(...(output.match(new RegExp(`${character}+`, 'g')) ?? []).map(({ length }) => length));

/** The limits below are measured in event ids, so a gap in `id` simulates the events in between. */
const buildStatusEvent = (id: number, detail: string, agoMs = 0) => ({
  id,
  timestamp: formatTimestamp(Date.now() - agoMs),
  type: 'status',
  instance: 'nova',
  data: JSON.stringify({ status: 'active', context: 'tool:Bash', detail }),
});

test('four processes run the SQL of any number of callers, and one that exceeds 1 GiB is killed', async () => {
  const { runtime } = createTestRuntime('luna');
  const listChildProcesses = () => listProcesses().filter(({ parent }) => parent === process.pid);
  onTestFinished(() => {
    for (const { pid } of listChildProcesses()) process.kill(pid);
  });
  const runQuery = async (expression: string) => {
    const query = { view: 'events_v', condition: ['1'], expression, order: 'id', limit: 1 } as const;
    return (await runUserQueries(runtime.paths.database, [query], 3_600_000))[0];
  };
  const results = await Promise.all(Array.from({ length: 40 }, () => runQuery('id = 1')));
  expect(results).toMatchObject(Array(40).fill({ rows: [{ id: 1 }] }));
  expect(listChildProcesses()).toHaveLength(4);

  const large = ['a', 'b', 'c'].map((character) => `printf('%.*c', 400000000, '${character}')`);
  const endless = '(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n)';
  expect((await runQuery(`max(${large}, ${endless})`)).errorMessage).toContain('1 GiB of memory');
});

test('a new daemon processes the latest 100,000 events, and 200 matches per subscription', async () => {
  const { environment, store } = createTestRuntime('luna', 'mira');
  await createSubscription(environment, '--cmd', 'rare', '--name', 'luna');
  await createSubscription(environment, '--cmd', 'common', '--name', 'mira');
  await environment.hcom('hub', 'stop');
  const last = 200_000;
  const common = Array.from({ length: 201 }, (_, index) => buildStatusEvent(last - index, 'common'));
  store.write(() =>
    insertEvents(store, [buildStatusEvent(100_000, 'rare, old'), buildStatusEvent(100_001, 'rare, new'), ...common]),
  );
  await environment.getDaemonPid();
  expect(await waitForNotice(environment, 'luna', 'rare, new')).not.toContain('rare, old');
  expect(await waitForNotice(environment, 'mira', 'common')).toContain('and 190 earlier notices');
});

test('a status event is archived after seven days, or after an hour once 200,000 events follow it', async () => {
  const { environment, store } = createTestRuntime();
  const [minute, hour, week] = [60_000, 3_600_000, 7 * 86_400_000];
  const statusEvents = [
    buildStatusEvent(99, 'far back but young', hour - 5 * minute),
    buildStatusEvent(100, 'far back', hour + minute),
    buildStatusEvent(101, 'not far enough', hour + minute),
    buildStatusEvent(102, 'a week old', week + minute),
    buildStatusEvent(103, 'nearly a week old', week - 5 * minute),
    buildStatusEvent(200_100, 'last'),
  ];
  store.write(() => insertEvents(store, statusEvents));
  await environment.getDaemonPid();
  const listKeptDetails = async () => (await environment.listEvents()).map(({ data }) => data.detail);
  await waitUntil(async () => (await listKeptDetails()).length <= 4);
  expect(await listKeptDetails()).toEqual(['far back but young', 'not far enough', 'nearly a week old', 'last']);
});

test("a claim's reason is truncated to 200 characters", async () => {
  const environment = createTestEnvironment();
  for (const length of [200, 201]) await environment.hcom('claim', `file${length}`, '--reason', makeText(length));
  const claims = JSON.parse(await environment.hcom('claims', '--json'));
  expect(claims.map(({ reason }) => reason)).toEqual([makeText(200), `${makeText(199)}…`]);
});

test('a bundle is limited to 1 MiB of JSON, and shows 256 KiB per file and 1,000 events per range', async () => {
  const environment = createTestEnvironment();
  writeLog(environment, Array(1001).fill(createShellEntry('luna', 'ls')));
  const writeProjectFile = (name: string, content: string) => writeFileSync(join(environment.project, name), content);
  writeProjectFile('fits', makeText(2 ** 18));
  writeProjectFile('large', makeText(2 ** 18 + 1));
  const refs = { files: ['fits', 'large'], events: ['1-1000', '1-1001'] };
  const createBundleOfSize = (bytes: number) => {
    writeProjectFile('bundle.json', JSON.stringify({ title: 'T', description: 'D', refs }).padEnd(bytes));
    return environment.run(['bundle', 'create', '--bundle-file', 'bundle.json']);
  };
  expect(await createBundleOfSize(2 ** 20 + 1)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('up to 1048576 bytes'),
  });
  const id = (await createBundleOfSize(2 ** 20)).stdout.trim();
  const [, whole, truncated, fits, large] = (await environment.hcom('bundle', 'cat', id)).split(/^## .*\n/m);
  expect(whole.trim().split('\n')).toHaveLength(1000);
  expect(truncated.trim()).toBe(`${whole.trim()}\n(truncated after 1000 events)`);
  expect(getLongestRun(fits)).toBe(2 ** 18);
  expect(large).toContain('large has 262145 bytes');
});

test("a task's subject, a reminder's items and a compaction's texts are truncated at their limits", async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment, { args: ['--hcom-system-prompt', 'r'.repeat(501)] });
  await environment.hcom('config', 'stop_gate', 'true');
  await environment.hcom('config', 'compact_notes', 'n'.repeat(2001));
  await agent.submitPrompt();
  for (let id = 1; id <= 11; id++)
    await agent.fireHook('TaskCreated', { task_id: `${id}`, task_subject: makeText(501) });
  expect(getLongestRun(await environment.hcom('tasks', '--json'))).toBe(500);
  const countReminderItems = async () => (await agent.endTurn()).context.match(/^- task/gm).length;
  expect([await countReminderItems(), await countReminderItems()]).toEqual([10, 1]);

  const input = agent.buildPayload('PreCompact', { trigger: 'auto' });
  const { stdout: advice } = await environment.runChecked(['hook', 'claude'], { env: agent.env, input });
  expect([getLongestRun(advice, 'r'), getLongestRun(advice, 'n')]).toEqual([500, 2000]);
  await agent.fireHook('PostCompact', { compact_summary: makeText(200_001) });
  const readSummary = async () => (await environment.run(['transcript', agent.name, '--summary'])).stdout;
  expect(getLongestRun(await waitUntil(readSummary))).toBe(200_000);
});

test('an inbox line is limited to 4 MiB, its id to 200 characters, and a directory to 1,000 inboxes', async () => {
  const { inboxes, bridge } = await createBridge();
  const buildPaddedLine = (id: string, bytes: number) =>
    `${formatInboxLine(id)
      .trim()
      .padEnd(bytes - 1)}\n`;
  inboxes.append(
    'luna',
    formatInboxLine(makeText(200)) +
      formatInboxLine(makeText(201)) +
      buildPaddedLine('fits', 2 ** 22) +
      buildPaddedLine('long', 2 ** 22 + 1),
  );
  expect(await inboxes.waitForSentTexts()).toEqual([makeText(200), 'fits']);
  await inboxes.waitForLine('Line 2 was skipped: id takes up to 200 characters');
  await inboxes.waitForLine('Line 4 was skipped: it is over 4194304 bytes');

  // The bridge's inbox and luna's already exist.
  for (let index = 2; index < 1000; index++) inboxes.append(`a${index}`, '');
  expect(await inboxes.waitForSentTexts()).toHaveLength(2);
  inboxes.append('onemore', '');
  expect(await bridge.done).toMatchObject({ code: 1, stderr: expect.stringContaining('over 1000 inboxes') });
});

test('a memory directory is limited to 10,000 files, and those up to 16 MiB are compared by content', async () => {
  const { environment, store, agents } = createTestRuntime('scribe');
  const notes = environment.createDirectory('project/notes');
  const saveFile = (name: string, bytes: number) => {
    writeFileSync(join(notes, name), '');
    if (bytes > 0) truncateSync(join(notes, name), bytes);
  };
  const saveLargeFiles = () => [saveFile('fits', 2 ** 24), saveFile('large', 2 ** 24 + 1)];
  saveLargeFiles();
  for (let index = 2; index < 10_000; index++) saveFile(`${index}`, 0);
  const memory = new MemoryWatcher(store, agents[0], notes, join(environment.project, 'inboxes'));
  expect(memory.checkForChanges()).toBeUndefined();
  saveLargeFiles();
  expect(memory.checkForChanges()).toBe(getLastEventId(store));
  expect((await environment.listEvents('--from', 'scribe'))[0].data.text.split('\n').slice(1)).toEqual([
    'changed: large',
  ]);
  saveFile('one more', 0);
  expect(() => memory.checkForChanges()).toThrow('over 10000 files');
});

test('a worker runs 100 requests concurrently with a 7-day timeout, and returns 4,000 characters of stderr', async () => {
  const { environment, runtime } = createTestRuntime();
  await startInProcessAgent(environment, 'worker', 'w', '--concurrency', '100', '--timeout', '7d', '--', 'sh');
  const failure = await sendAndWaitForReply(environment, '@w', '--', `printf ${makeText(4001)} >&2; exit 1`);
  expect(getLongestRun(failure.text)).toBe(4000);
  const jobs = Array.from({ length: 101 }, (_, index) => `: >job${index}; exec sleep 600`);
  await Promise.all(
    jobs.map((job) => sendMessage(runtime, { from: 'ci', isRestricted: false }, { targets: ['w'], text: job })),
  );
  await waitUntil(() => jobs.slice(0, 100).every((_, index) => existsSync(join(environment.project, `job${index}`))));
  expect(await environment.findAgent('w')).toMatchObject({ status: 'active', unread_count: 1 });
});
