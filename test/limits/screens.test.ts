import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startAlertService } from '../../src/features/notifications/alerts.ts';
import { createAlertSender } from '../../src/features/notifications/notify.ts';
import { addStatusTarget, listStatusTargets } from '../../src/features/notifications/status-targets.ts';
import { appendEvent } from '../../src/store/events.ts';
import { assertPresetUsable, capturePanes } from '../../terminals/index.ts';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestRuntime } from '../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment, unawaitedLaunchCodes } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { HerdrFixture } from '../terminals/harness/herdr.ts';
import {
  createShellProgram,
  openTestPanes,
  startTerminalFixture,
  waitForPaneText,
} from '../terminals/harness/index.ts';
import { AttachedTmuxClient } from '../tmux-plugin/attached-client.ts';

const noLaunchWaitEnv = { HCOM_LAUNCH_TIMEOUT: '0' };

/** Starts a launch, and returns its first output without waiting until its agents are ready. */
async function launch(environment: TestEnvironment, args: string[], env = {}) {
  const { output } = environment.start(['hcom', ...args, '--headless'], { env });
  return waitUntil(() => output.stderr || output.stdout, { timeout: 60_000 });
}

/** Starts the agent `kit`, which prints the numbers 1 to `last`, and waits until `last` is on its screen. */
async function startCountingAgent(environment: TestEnvironment, last: number, ...options: string[]) {
  const program = ['bash', '-c', `seq ${last}; exec cat`];
  await environment.runChecked(['start', '--as', 'kit', ...options, '--', ...program], {
    expectedCodes: unawaitedLaunchCodes,
    env: noLaunchWaitEnv,
  });
  await waitUntil(async () => (await environment.hcom('term', 'kit')).endsWith(`\n${last}\n`));
}

/** Returns a function that waits for a workflow's next request, and returns its text and an `answer` function. */
function createRequestReader(environment: TestEnvironment) {
  let readCount = 0;
  return async () => {
    const { id, data } = await waitUntil(async () => (await environment.listEvents('--intent', 'request'))[readCount]);
    readCount++;
    const [to] = data.delivered_to;
    return {
      text: data.text,
      answer: (text) => environment.hcom('send', '--name', to, '--reply-to', `${id}`, '--', text),
    };
  };
}

test('a launch is limited to 100 Claude Code agents or 10 of another CLI, and agents can spawn 50 in total', async () => {
  const environment = createTestEnvironment();
  for (const cli of ['claude', 'atomcode'])
    writeFileSync(join(environment.bin, cli), '#!/bin/sh\nexec cat', { mode: 0o755 });
  await environment.join('luna');
  expect(await launch(environment, ['101', 'claude'])).toContain('from 1 to 100');
  expect(await launch(environment, ['100', 'claude'])).toContain('for 100 Claude agents');
  await environment.hcom('kill', 'all');
  expect(await launch(environment, ['11', 'atomcode'])).toContain('from 1 to 10 ');
  expect(await launch(environment, ['10', 'atomcode', '--name', 'luna'])).toMatch(/for 10 \w+ agents/);
  expect(await launch(environment, ['41', 'claude', '--name', 'luna'])).toContain('the limit of 50');
  expect(await launch(environment, ['40', 'claude', '--name', 'luna'])).toContain('for 40 Claude agents');
  expect((await environment.listAgents()).filter((row) => row.process_bound)).toHaveLength(50);
}, 120_000);

test('term prints 100,000 rows of scrollback', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  await environment.tmux('set', '-g', 'history-limit', '200000');
  await startCountingAgent(environment, 101_000, '--terminal', 'tmux-window');
  const countLines = async (count: number) =>
    (await environment.hcom('term', 'kit', '--lines', `${count}`)).split('\n').length - 1;
  const [height] = JSON.parse(await environment.hcom('term', 'kit', '--json')).size;
  expect(await countLines(100_000)).toBe(100_000);
  // The last row of the screen holds only the cursor.
  expect(await countLines(101_000)).toBe(100_000 + height - 1);
});

test('herdr captures up to 1,000 rows', async () => {
  const fixture = await startTerminalFixture(new HerdrFixture());
  const [{ pane }] = await openTestPanes(
    fixture.terminalContext,
    [createShellProgram(fixture.environment, 'seq 1500; exec cat')],
    'herdr-tab',
  );
  const { height } = await waitForPaneText(pane, '1500');
  const readFirstRow = async (rows: number) => (await capturePanes([pane], { scrollback: rows - height }))[0].rows[0];
  // The last row holds only the cursor.
  expect([await readFirstRow(999), await readFirstRow(1000), await readFirstRow(1001)]).toEqual(['503', '502', '502']);
});

test('the path of the private tmux socket is limited to 103 bytes', async () => {
  const environment = createTestEnvironment();
  const buildContextWithSocketLength = (bytes: number) => ({
    env: environment.env,
    runDirectory: `${environment.root}/é`.padEnd(bytes - '/tmux.sock'.length - 1, 'x'),
  });
  const [{ pane }] = await openTestPanes(
    buildContextWithSocketLength(103),
    [createShellProgram(environment, 'echo fits; exec cat')],
    'headless',
  );
  expect(Buffer.byteLength(pane.server)).toBe(103);
  await waitForPaneText(pane, 'fits');
  await expect(assertPresetUsable({ preset: 'headless' }, buildContextWithSocketLength(104))).rejects.toThrow(
    '103 bytes',
  );
});

test('notify_command is killed after 10 s; 100 alerts queue behind it and the next is dropped', async () => {
  const { environment, runtime } = createTestRuntime();
  const outputPath = join(environment.home, 'alerts.log');
  const script = `#!/bin/sh\necho "$1" >>'${outputPath}'\n[ "$1" != 'hcom: 0' ] || exec sleep 600`;
  writeFileSync(join(environment.home, 'notify'), script, { mode: 0o755 });
  writeFileSync(join(environment.state, 'config.toml'), '[notify]\nby = "command"\ncommand = "~/notify"\n');
  const runs: Promise<unknown>[] = [];
  const errors: string[] = [];
  const runInBackground = (task) => runs.push((async () => task())().catch(({ message }) => errors.push(message)));
  // Uses the real clock, because fake timers do not replace the `node:timers/promises` that execa's `timeout` uses.
  const startedAt = performance.now();

  const texts = Array.from({ length: 102 }, (_, index) => String(index));
  await createAlertSender({ runtime, runInBackground })(texts.map((text) => ({ kind: 'mail', agent: 'luna', text })));
  await Promise.all(runs);
  expect(performance.now() - startedAt).toBeGreaterThan(9999);
  expect(errors).toEqual([expect.stringContaining('dropped: 101'), expect.stringContaining('timed out after 10 s')]);
  expect(readFileSync(outputPath, 'utf8').match(/\d+/g)).toEqual(texts.slice(0, 101));
});

test('a review is limited to a diff of 200,000 characters and to 20 rounds', async () => {
  const environment = createTestEnvironment();
  await launchFakeAgent(environment);
  await environment.join('luna');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: environment.project, env: environment.env });
  const write = (length: number) => writeFileSync(join(environment.project, 'a.txt'), `${'x'.repeat(length)}\n`);
  write(0);
  git('init', '-q');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Work');
  const runReview = () =>
    environment.start(['hcom', 'run', 'review', 'luna', '--tool', 'claude', '--rounds', '20']).done;
  write(200_000);
  const overhead = Number(/is (\d+) characters/.exec((await runReview()).stderr)[1]) - 200_000;
  write(200_001 - overhead);
  expect((await runReview()).stderr).toContain('200001 characters long, and the limit is 200000');

  write(200_000 - overhead);
  const [run, nextRequest] = [runReview(), createRequestReader(environment)];
  const first = await nextRequest();
  expect(first.text).toContain('x'.repeat(200_000 - overhead));
  write(1);
  await first.answer('CHANGES');
  for (let turn = 0; turn < 2 * 19; turn++) await (await nextRequest()).answer('CHANGES');
  expect(await run).toMatchObject({ code: 3, stdout: expect.stringContaining('after 20 rounds') });
});

test.each([
  { padding: 0, first: 1 },
  { padding: 3400, first: 4 },
])('confess reads the last 20 exchanges, and 60,000 characters of them: %o', async ({ padding, first }) => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const prompts = Array.from({ length: 21 }, (_, index) => ({
    ...{ type: 'user', uuid: `u${index}`, parentUuid: index > 0 ? `u${index - 1}` : null },
    ...{ timestamp: new Date().toISOString(), message: { role: 'user', content: `<${index}>${'x'.repeat(padding)}` } },
  }));
  writeFileSync(
    JSON.parse(agent.buildPayload('')).transcript_path,
    prompts.map((record) => `${JSON.stringify(record)}\n`).join(''),
  );
  environment.start(['hcom', 'run', 'confess', '--fork', '--target', agent.name]);
  const { data } = await waitUntil(async () =>
    (await environment.listEvents('--intent', 'request')).find(({ data }) => data.text.includes('Transcript:')),
  );
  expect(data.text.match(/<\d+>/g)).toEqual(prompts.map((_, index) => `<${index}>`).slice(first));
  expect(data.text.includes('Its start is left out')).toBe(padding > 0);
});

test('the dashboard scrolls back 1,000 rows, and limits a search to 200 characters', async () => {
  const environment = createTestEnvironment();
  await startCountingAgent(environment, 2000, '--headless');
  await environment.hcom('send', '@bigboss', '--name', 'kit', '--', `found ${'x'.repeat(200)}`);
  const tmuxClient = await AttachedTmuxClient.start(environment, ['hcom']);
  await tmuxClient.waitForScreenText('│2000');
  await tmuxClient.pressKeys(...Array(120).fill('PageUp'));
  // Its pane has 40 rows, the last of them empty.
  await tmuxClient.waitForScreenText(new RegExp(`scrolled.*\n.*│${2000 - 39 - 1000 + 1}\n`));

  await tmuxClient.typeText(`/${'x'.repeat(201)}\r`);
  await tmuxClient.waitForScreenText('at most 200 characters');
  await tmuxClient.pressKeys('BSpace', 'Enter');
  await tmuxClient.waitForScreenText(/>#\d+ kit → bigboss/);
});

test("a request to the user is listed as open while it is among the user's last 1,000 messages", async () => {
  const { environment, store } = createTestRuntime('luna', 'nova');
  await environment.hcom('send', '@bigboss', '--name', 'luna', '--intent', 'request', '--', 'may I merge?');
  const report = { from: 'nova', text: 'done', mentions: ['bigboss'], delivered_to: [], intent: 'ack' };
  const addReports = (count: number) =>
    store.write(() => Array.from({ length: count }, () => appendEvent(store, 'message', 'nova', report)));
  addReports(999);
  expect(await environment.hcom('waiting')).toMatch(/^luna .* asks you: may I merge\?\n$/);
  addReports(1);
  expect(await environment.hcom('waiting')).toBe('');
});

test('a headless pane keeps 10,000 rows', async () => {
  const environment = createTestEnvironment();
  const readFirstRow = async (last: number) => {
    await startCountingAgent(environment, last, '--headless');
    const [first] = (await environment.hcom('term', 'kit', '--lines', '100000')).split('\n');
    await environment.hcom('kill', 'kit');
    return Number(first);
  };
  expect(await readFirstRow(10_000)).toBe(1);
  // At its limit, tmux drops a tenth of the rows at once.
  expect(await readFirstRow(10_100)).toBe(1001);
});

test('the 8 most recently registered tmux servers are status targets', () => {
  const { environment, runtime } = createTestRuntime();
  const servers = Array.from({ length: 9 }, (_, index) => environment.createDirectory(`server-${index}`));
  const registerServers = (count: number) => {
    for (const server of servers.slice(0, count)) addStatusTarget(runtime.paths, { server });
    return listStatusTargets(runtime.paths, []).map(({ server }) => server);
  };
  expect([registerServers(8), registerServers(9)]).toEqual([servers.slice(0, 8), servers.slice(1)]);
});

test.each([
  { minutesAgo: 4, later: 999, isAlerted: true },
  { minutesAgo: 6, later: 1, isAlerted: false },
  { minutesAgo: 0, later: 1000, isAlerted: false },
])(
  'a new daemon sends the missed alerts of the last 5 minutes and 1,000 events: %o',
  async ({ minutesAgo, later, isAlerted }) => {
    const { environment, runtime, store } = createTestRuntime('luna');
    const outputPath = join(environment.home, 'alerts.log');
    writeFileSync(join(environment.home, 'notify'), `#!/bin/sh\necho "$1" >>'${outputPath}'`, { mode: 0o755 });
    writeFileSync(join(environment.state, 'config.toml'), '[notify]\nby = "command"\ncommand = "~/notify"\n');
    const write = (text: string, mentions: string[]) =>
      appendEvent(store, 'message', 'luna', { from: 'luna', text, mentions, delivered_to: [] });
    vi.setSystemTime(Date.now() - minutesAgo * 60_000);
    store.write(() => write('early', ['bigboss']));
    vi.useRealTimers();
    store.write(() => [...Array.from({ length: later - 1 }, () => write('other', [])), write('late', ['bigboss'])]);

    const runs: Promise<unknown>[] = [];
    startAlertService({
      runtime,
      runInBackground: (task) => runs.push(task()),
      onChange: (listener) => runs.push(listener()),
      runEvery() {},
      signal: new AbortController().signal,
    });
    await Promise.all(runs);
    expect(readFileSync(outputPath, 'utf8').match(/early|late/g)).toEqual(isAlerted ? ['early', 'late'] : ['late']);
  },
);
