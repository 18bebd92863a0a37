import { expect, test } from 'vitest';
import { createTestEnvironment, parseJsonLines } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { createShellEntry, writeLog } from './log.ts';

const infiniteQuery = '(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n)';

test('--wait returns the newest match of the last 10 s, and ignores older ones', async () => {
  const environment = createTestEnvironment();
  const [, , newest] = writeLog(environment, [
    createShellEntry('luna', 'old', 11_000),
    createShellEntry('luna', 'new'),
    createShellEntry('luna', 'new'),
  ]);
  expect(JSON.parse(await environment.hcom('events', '--wait', '--cmd', 'new')).id).toBe(newest);
  expect(await environment.run(['events', '--wait', '0', '--cmd', 'old'])).toMatchObject({
    code: 1,
    stdout: '{"timed_out":true}\n',
  });
});

test.each([
  ['--thread', 'expected'],
  ['--sql', "msg_thread = 'expected'"],
])('--wait with %s returns on a match, not on an unrelated message', async (...filter) => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  await environment.getDaemonPid();
  const waiting = environment.run(['events', '--wait', '60', ...filter, '--name', 'luna']);
  await environment.hcom('send', '@luna', '--', 'unrelated');
  await environment.hcom('send', '@luna', '--thread', 'expected', '--', 'this one');
  const { code, stdout } = await waiting;
  expect([code, ...parseJsonLines(stdout).map(({ data }) => data.text)]).toEqual([0, 'this one']);
  expect(await environment.readMessages('luna')).toHaveLength(2);
});

test('a misspelled agent name in a wait or subscription prints a suggestion', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  const tip = "[tip] No agent is named 'lnua' yet. Did you mean luna?\n";
  expect(await environment.run(['events', '--wait', '0', '--idle', 'lnua'])).toMatchObject({ code: 1, stderr: tip });
  expect(await environment.run(['events', 'sub', '-b', '--agent', 'lnua'])).toMatchObject({ code: 0, stderr: tip });
  expect((await environment.run(['events', 'sub', '-b', '--agent', 'luna', '--agent', 'ext_ci'])).stderr).toBe('');
});

test('--follow prints the latest matches, then each new match once', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  for (const text of ['zero', 'one']) await environment.hcom('send', '@luna', '--', text);
  const { output, child, done } = environment.start(['hcom', 'events', '--follow', '--last', '1', '--type', 'message']);
  await waitUntil(() => output.stdout.includes('one'));
  for (const text of ['two', 'three']) await environment.hcom('send', '@luna', '--', text);
  await waitUntil(() => output.stdout.includes('three'));
  child.kill('SIGTERM');
  expect((await done).code).toBe(130);
  expect(parseJsonLines(output.stdout).map(({ data }) => data.text)).toEqual(['one', 'two', 'three']);
});

test('a non-terminating SQL query times out, and does not block the daemon', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  const daemonPid = await environment.getDaemonPid();
  const { child, done } = environment.start(['hcom', 'events', '--sql', infiniteQuery]);
  await environment.hcom('send', '@luna', '--', 'hello');
  expect(await environment.listEvents('--sql', "msg_text = 'hello'")).toHaveLength(1);
  expect(child.exitCode).toBeNull();
  expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining('needs more than 10 s') });
  expect(await environment.getDaemonPid()).toBe(daemonPid);
});
