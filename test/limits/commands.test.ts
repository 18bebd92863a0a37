import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { registerAgent } from '../../src/core/lifecycle/join.ts';
import { createBulkReader } from '../../src/core/lifecycle/listen.ts';
import { deliverMessages } from '../../src/core/messaging/deliver.ts';
import { enqueueNotice } from '../../src/core/messaging/enqueue.ts';
import { buildEnvelope } from '../../src/core/messaging/envelope.ts';
import { findAgent } from '../../src/store/agents.ts';
import { iterateUnreadMessages } from '../../src/store/deliveries.ts';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestRuntime } from '../support/runtime.ts';
import { createTestEnvironment, packageRoot } from '../support/test-environment.ts';

const makeText = (length: number) => 'x'.repeat(length);
const generateWords = (count: number, words: (index: number) => string | string[]) =>
  Array.from({ length: count }, (_, index) => words(index)).flat();
const buildSendArgs = (...options: string[]) => ['send', '@luna', ...options, '--', 'hi'];
const buildBundleArgs = (...options: string[]) => ['bundle', 'create', 'T', '--description', 'D', ...options];

// biome-ignore format: a table reads best with a row per line
const limits: [limit: number, command: (size: number) => string[], expectedError: string][] = [
  [64, (size) => ['start', '--as', makeText(size)], 'up to 64 letters'],
  [50, (size) => buildSendArgs('--from', makeText(size)), 'up to 50 letters'],
  [64, (size) => buildSendArgs('--thread', makeText(size)), 'up to 64 letters'],
  [100, (size) => buildSendArgs(...generateWords(size, () => ['--attach', 'a.txt'])), 'up to 100 attachments'],
  [1000, (size) => ['send', ...generateWords(size, (index) => `@a${index}`), '--', 'hi'], 'up to 1000 targets'],
  [10_000, (size) => buildSendArgs(...generateWords(size - 2, () => '@luna')), 'up to 10000 words'],
  [366, (size) => buildSendArgs('--ttl', `${size}d`), 'up to a year'],
  [1000, (size) => buildSendArgs('--attach', 'a.png', '--focus', makeText(size)), 'up to 1000 characters'],
  [100, (size) => ['events', ...generateWords(size, (index) => ['--cmd', `c${index}`])], 'up to 100 values'],
  [10_000, (size) => ['events', '--cmd', makeText(size)], '1 to 10000 characters'],
  [10_000, (size) => ['events', 'sub', '--from', 'ci', '-b', '--on-hit', `@luna ${makeText(size - 6)}`], 'limit of 10000 characters'],
  [500, (size) => ['bundle', 'create', makeText(size), '--description', 'D'], '1 to 500 characters'],
  [100_000, (size) => ['bundle', 'create', 'T', '--description', makeText(size)], '1 to 100000 characters'],
  [500, (size) => buildBundleArgs('--events', generateWords(size, (index) => `${index + 1}`).join()), 'at most 500 references'],
  [4096, (size) => ['claim', `long/${makeText(size - 5)}`], '1 to 4096 characters'],
  [4, (size) => ['claim', `stars${'/*'.repeat(size)}`], 'up to 4 * or **'],
  [4, (size) => ['claim', `braces/${'{a,b}'.repeat(size)}`], 'up to 4 {…}'],
  [256, (size) => ['claim', `choices/{${generateWords(size, String).join()}}`], 'up to 256 choices'],
];

test('each command accepts a value at its limit, and rejects the next with an error that names the limit', async () => {
  const { environment, store } = createTestRuntime('luna');
  store.write(() => {
    for (const name of generateWords(1001, (index) => `a${index}`))
      registerAgent(store, { kind: 'joined', name, tool: 'adhoc', deliveryMode: 'pull', directory: '/' });
  });
  for (const name of ['a.txt', 'a.png']) writeFileSync(join(environment.project, name), 'a');
  await environment.getDaemonPid();
  for (const [limit, command, expectedError] of limits) {
    expect.soft(await environment.run(command(limit)), expectedError).toMatchObject({ code: 0 });
    expect
      .soft(await environment.run(command(limit + 1)))
      .toMatchObject({ code: 1, stderr: expect.stringContaining(expectedError) });
  }
});

test('at most 2,000 claims can exist', async () => {
  const { environment } = createTestRuntime('luna');
  await environment.hcom('claim', ...generateWords(1950, (index) => `*.a${index}`), '--name', 'luna');
  await environment.hcom('claim', ...generateWords(50, (index) => `*.b${index}`));
  expect((await environment.run(['claim', 'more'])).stderr).toContain('limit of 2000 claims');
});

test('at most 2,000 subscriptions can exist', async () => {
  const { environment, store } = createTestRuntime('luna');
  const subscribe = (sender: string) => environment.run(['events', 'sub', '--from', sender, '-b']);
  expect((await subscribe('first')).code).toBe(0);
  const copy =
    "INSERT INTO subscriptions SELECT ?1, owner, hasSql, json_set(record, '$.id', ?1) FROM subscriptions LIMIT 1";
  store.write(() => {
    for (let index = 0; index < 1998; index++) store.run(copy, { 1: `sub-${index}` });
  });
  expect((await subscribe('last')).code).toBe(0);
  expect((await subscribe('more')).stderr).toContain('limit of 2000 subscriptions');
});

test('a user hook file is limited to 1 MiB', async () => {
  const environment = createTestEnvironment();
  const listHooks = async (bytes: number) => {
    const entry = '[[webhooks]]\nname = "mine"\ntrigger = "pre_tool"\nurl = "http://127.0.0.1:1/"\n#';
    writeFileSync(join(environment.createDirectory('home/.hcom/hooks'), 'hooks.toml'), entry.padEnd(bytes));
    const { stdout, stderr } = await environment.run(['hooks', 'list']);
    return stdout + stderr;
  };
  expect(await listHooks(2 ** 20)).toMatch(/^mine /m);
  expect(await listHooks(2 ** 20 + 1)).toContain('up to 1048576 bytes');
});

test('a backlog is read in batches, and no message is skipped', async () => {
  const { store, agents } = createTestRuntime('luna');
  const ids = store.write(() => Array.from({ length: 1001 }, () => enqueueNotice(store, 'luna', 'hi')));
  expect(buildEnvelope(store, agents[0], iterateUnreadMessages(store, 'luna'), { limit: 1e6 }).messages).toHaveLength(
    50,
  );
  const reader = createBulkReader(String, async () => {});
  const readBatch = async () =>
    (await deliverMessages(store, findAgent(store, 'luna'), reader)).messages.map(({ id }) => id);
  expect([await readBatch(), await readBatch()]).toEqual([ids.slice(0, 1000), ids.slice(1000)]);
});

test('a hook payload of 32 MiB gets messages delivered, and a larger one is ignored without failing the tool', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const runHookOfSize = (bytes: number) => {
    const input = agent.buildPayload('UserPromptSubmit', { prompt: 'go' }).padEnd(bytes);
    return environment.start([process.execPath, join(packageRoot, 'dist/main.cjs'), 'hook', 'claude'], {
      env: agent.env,
      input,
    }).done;
  };
  await environment.hcom('send', `@${agent.name}`, '--', 'still here');
  expect(await runHookOfSize(2 ** 25 + 1)).toEqual({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('over 33554432 bytes'),
  });
  expect((await runHookOfSize(2 ** 25)).stdout).toContain('still here');
});

test('the shim forwards a 6 MB payload that has no final newline', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  await environment.getDaemonPid();
  await environment.hcom('send', `@${agent.name}`, '--', 'still here');
  expect((await agent.submitPrompt(makeText(6_000_000))).context).toContain('still here');
});

test('long-running commands reject an argument over its limit at startup', async () => {
  const environment = createTestEnvironment();
  for (const name of generateWords(10_001, String))
    writeFileSync(join(environment.createDirectory('project/notes'), name), '');
  for (const [args, expectedError] of [
    [['bridge', 'scribe', '--memory', 'notes'], 'over 10000 files'],
    [['worker', 'w', '--concurrency', '101', '--', 'cat'], 'from 1 to 100'],
    [['worker', 'w', '--timeout', '169h', '--', 'cat'], 'up to 7d'],
    [['run', 'debate', 'tabs', '--rounds', '21'], '1 to 20 rounds'],
  ]) {
    expect.soft(await environment.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(expectedError) });
  }
});
