import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expireMessages, reportHeldMessages } from '../../../src/core/messaging/delivery-notices.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { openRuntime } from '../../support/runtime.ts';
import { createTestEnvironment, parseJsonLines } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

async function createEnvironmentWithScripts(...names: string[]) {
  const environment = createTestEnvironment();
  for (const name of names) await environment.join(name);
  return environment;
}

test('colour codes and hyperlinks are stripped from a body', async () => {
  const environment = await createEnvironmentWithScripts('ann');
  const input = '\x1b[1;32m✓\x1b[0m 3 passed\x1b(B\x1b[m\n\x1b]8;;https://a.example\x07link\x1b]8;;\x07\x1b[K';
  await environment.runChecked(['send', '@ann'], { input });
  expect(await environment.readMessages('ann')).toMatchObject([{ text: '✓ 3 passed\nlink' }]);
});

test('a name without its @ is not broadcast as text', async () => {
  const environment = await createEnvironmentWithScripts('ci', 'ann');
  const refused = await environment.run(['send', 'CI'], { input: 'a diff' });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('hcom send @CI') });
  expect(await environment.run(['send', '@'], { input: 'a diff' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no name'),
  });
  await environment.hcom('send', '--', 'ci');
  expect(await environment.readMessages('ann')).toMatchObject([{ text: 'ci' }]);
});

test('a broadcast that reaches nobody says so', async () => {
  expect(await createTestEnvironment().hcom('send', '@all', '--', 'hello')).toMatch(/^Sent to: nobody/);
});

test('a reset reports the unread messages, and fails a send that waits for a reply', async () => {
  const environment = await createEnvironmentWithScripts('ann');
  const waiting = environment.run(['send', '@ann', '--wait', '60', '--', 'safe?']);
  await waitUntil(async () => (await environment.findAgent('ann')).unread_count === 1);
  expect(await environment.hcom('reset')).toContain('will not be delivered: 1 for ann');
  expect(await waiting).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('the log was reset') });
});

test("a paused script's listen says that its messages are held", async () => {
  const environment = await createEnvironmentWithScripts('ann', 'bob');
  await environment.hcom('config', 'loop_limit', '1');
  await environment.hcom('send', '@ann', '--name', 'bob', '--', 'job');
  const result = await environment.run(['listen', '0', '--json', '--name', 'ann']);
  expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('hcom unpause ann') });
});

test.each([
  ['after the delay', 31_000],
  ['after the clock has stepped back', -7_200_000],
])('the sender of a request that a script does not read is notified once, %s', async (_, clockOffsetMs) => {
  const environment = await createEnvironmentWithScripts('ci', 'ann');
  const { store } = openRuntime(environment);
  await environment.hcom('send', '@ci', '--name', 'ann', '--', 'no answer expected');
  const sendArgs = ['send', '@ci', '--name', 'ann', '--intent', 'request', '--json', '--', 'job'];
  const { id } = JSON.parse(await environment.hcom(...sendArgs));
  reportHeldMessages(store, 30_000);
  expect(await environment.readMessages('ann')).toEqual([]);
  for (const _call of [1, 2]) reportHeldMessages(store, 30_000, Date.now() + clockOffsetMs);
  expect(await environment.readMessages('ann')).toMatchObject([
    { text: expect.stringMatching(`Your mail #${id} to ci .*hcom listen`) },
  ]);
});

test('expired deliveries are processed in batches, and a broadcast causes one notice', async () => {
  const names = ['ann', ...Array.from({ length: 7 }, (_, index) => `reader${index}`)];
  const environment = await createEnvironmentWithScripts(...names);
  for (let index = 0; index < 80; index++)
    await environment.hcom('send', '@all', '--name', 'ann', '--ttl', '1h', '--', 'x');
  await environment.hcom('hub', 'stop');
  const { store } = openRuntime(environment);
  store.run('UPDATE deliveries SET expiresAt = 1');
  expect([expireMessages(store), expireMessages(store), expireMessages(store)]).toEqual([true, true, false]);
  const notices = await environment.readMessages('ann');
  expect(notices.length).toBeLessThanOrEqual(4);
  expect(notices[0].text).toMatch(/and 66 more expired before reader0, .*reader4 and 2 more read it/);
});

test('inbox prints a mailbox of several pages whole and in order', async () => {
  const environment = await createEnvironmentWithScripts('ann');
  await environment.getDaemonPid();
  const texts = [...'abcde'].map((character) => character.repeat(300_000));
  for (const input of texts) await environment.runChecked(['send', '@ann'], { input });
  const messages = parseJsonLines(await environment.hcom('inbox', 'ann', '--json'));
  expect(messages.map(({ text }) => text)).toEqual(texts);
});

test.each([
  ['listen', ['listen', '60'], 'Interrupt'],
  ['send --wait', ['send', '@peer', '--wait', '60', '--', 'question'], 'Stop'],
])('%s in the background prints a message and leaves it for the hooks', async (_, args, turnEnding) => {
  const environment = await createEnvironmentWithScripts('peer');
  const agent = await launchFakeAgent(environment);
  await agent.fireBeforeTool();
  // An unknown name in a filter prints a warning, which shows that `listen` has started.
  const command = environment.start(['hcom', ...args, ...(args[0] === 'listen' ? ['--agent', 'nobody'] : [])], {
    env: agent.env,
  });
  await waitUntil(async () => command.output.stderr || (await environment.readMessages('peer')).length > 0);
  await agent.fireHook(turnEnding);
  await environment.hcom('send', `@${agent.name}`, '--name', 'peer', '--', 'the answer');
  expect(await command.done).toMatchObject({ code: 0, stdout: expect.stringContaining('the answer') });
  expect((await agent.submitPrompt()).context).toContain('the answer');
});

test('a program in canonical mode receives a line longer than the limit of its tty', async () => {
  const environment = createTestEnvironment();
  const file = join(environment.project, 'received');
  await environment.hcom('start', '--as', 'repl', '--headless', '--', 'sh', '-c', `exec cat >${file}`);
  const text = `${'é😀x'.repeat(3000)}\n${'y'.repeat(500)}\nend`;
  await environment.hcom('send', '@repl', '--', text);
  await waitUntil(() => readFileSync(file, 'utf8').endsWith('end\n'));
  expect(readFileSync(file, 'utf8')).toBe(`${text}\n`);
});
