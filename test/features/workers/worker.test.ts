import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sendMessage } from '../../../src/core/messaging/send.ts';
import { runWorkerCommand } from '../../../src/features/workers/run-command.ts';
import { findProcess } from '../../../src/lib/process/process-table.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { createTestRuntime, patchAgent } from '../../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { sendAndWaitForReply, startInProcessAgent } from './in-process-agent.ts';

const printArguments = [process.execPath, '-p', 'JSON.stringify(process.argv.slice(2))', 'first'];
/** Writes its pid to `started-PROMPT`, and exits once the file `go` exists. */
const gatedCommand = [
  'sh',
  '-c',
  'echo $$ >"started-$1"; until [ -e go ]; do sleep 0.02; done; echo "did $1"',
  'sh',
  '{prompt}',
];
const hasStarted = (environment: TestEnvironment, job: string) =>
  existsSync(join(environment.project, `started-${job}`));
const waitForJobPid = (environment: TestEnvironment, job: string) =>
  waitUntil(
    () => hasStarted(environment, job) && Number(readFileSync(join(environment.project, `started-${job}`), 'utf8')),
  );
const waitForWorkerReplies = async (environment: TestEnvironment, name: string, count: number) => {
  const messages: { from: string; text: string }[] = [];
  await waitUntil(
    async () => messages.push(...(await environment.readMessages(name)).filter(({ from }) => from === 'w')) >= count,
  );
  return messages.map(({ text }) => text);
};

test('the prompt goes to stdin, and the output comes back as plain text', async () => {
  const environment = createTestEnvironment();
  await startInProcessAgent(environment, 'worker', 'w', '--', 'sh', '-c', 'printf "\\033[31m\\007"; tr a-z A-Z');
  expect(await sendAndWaitForReply(environment, '@w', '--', 'two\nlines é')).toMatchObject({
    code: 0,
    from: 'w',
    text: 'TWO\nLINES é',
  });
  await waitUntil(async () => (await environment.findAgent('w')).status === 'listening');
});

test("a sender's text and file names stay single arguments, and never become options", async () => {
  const environment = createTestEnvironment();
  const files = ['a $(b).png', '{prompt}.txt'].map((name) => join(environment.project, name));
  for (const file of files) writeFileSync(file, 'x');
  await startInProcessAgent(environment, 'worker', 'w', '--', ...printArguments, '--image={files}', '{prompt}');
  const text = `--yolo; $(touch x) '{files}' $&`;
  const reply = await sendAndWaitForReply(
    environment,
    '@w',
    ...files.flatMap((file) => ['--attach', file]),
    '--',
    text,
  );
  expect(JSON.parse(reply.text)).toEqual([...files.map((file) => `--image=${file}`), ` ${text}`]);
  expect(JSON.parse((await sendAndWaitForReply(environment, '@w', '--', 'no files')).text)).toEqual(['no files']);
  writeFileSync(join(environment.project, 'long'), 'x'.repeat(1024 * 1024));
  expect((await sendAndWaitForReply(environment, '@w', '--file', 'long')).text).toContain('too long for an argument');
});

test('a failure, empty output, oversized output and a background process each produce a reply', async () => {
  const environment = createTestEnvironment();
  await startInProcessAgent(environment, 'worker', 'w', '--', 'sh');
  expect(await sendAndWaitForReply(environment, '@w', '--', 'echo half; echo broken >&2; exit 3')).toMatchObject({
    code: 1,
    type: 'error',
    text: 'Error: the command exited with code 3.\nhalf\nbroken',
  });
  expect((await sendAndWaitForReply(environment, '@w', '--', 'true')).text).toBe('(no output)');
  const oversizedReply = await sendAndWaitForReply(environment, '@w', '--', 'yes é | head -c 5000000');
  expect(oversizedReply.text).toMatch(/\[the output was cut after \d+ bytes\]$/);
  expect(Buffer.byteLength(oversizedReply.text)).toBeLessThanOrEqual(1024 * 1024);
  const backgroundPid = Number((await sendAndWaitForReply(environment, '@w', '--', 'sleep 600 & echo $!')).text);
  expect(process.kill(backgroundPid)).toBe(true);
  expect((await sendAndWaitForReply(environment, '@w', '--', 'hcom send @w -- hi')).text).toContain(
    'you have not joined the team',
  );
});

test('a timeout terminates the whole process tree', async () => {
  const environment = createTestEnvironment();
  await startInProcessAgent(
    environment,
    'worker',
    'w',
    '--timeout',
    '1',
    '--',
    'sh',
    '-c',
    'sleep 600 & echo $!; wait',
  );
  const [headline, pid] = (await sendAndWaitForReply(environment, '@w', '--', 'go')).text.split('\n');
  expect(headline).toBe('Error: the command timed out after 1s.');
  expect(findProcess(Number(pid))).toBeUndefined();
});

test('a command that starts just as the worker stops is terminated', async () => {
  const spec = { program: 'sleep', args: ['600'], input: '', directory: '/', timeoutMs: 600_000 };
  const controller = new AbortController();
  const result = runWorkerCommand({ ...spec, env: { PATH: '/usr/bin:/bin' } }, controller.signal);
  controller.abort();
  expect(await result).toMatchObject({ hasFailed: true });
});

test('at most --concurrency requests run at once, and an attachment replaced by a symlink is rejected', async () => {
  const environment = createTestEnvironment();
  await environment.join('requester');
  await startInProcessAgent(environment, 'worker', 'w', '--concurrency', '2', '--', ...gatedCommand);
  const picture = join(environment.project, 'picture.png');
  writeFileSync(picture, 'x');
  for (const job of ['a', 'b', 'c']) await environment.hcom('send', '@w', '--name', 'requester', '--quiet', '--', job);
  await environment.hcom('send', '@w', '--name', 'requester', '--quiet', '--attach', picture, '--', 'd');
  await waitUntil(() => hasStarted(environment, 'a') && hasStarted(environment, 'b'));
  expect(await environment.findAgent('w')).toMatchObject({ status: 'active', unread_count: 2 });
  rmSync(picture);
  symlinkSync(join(environment.state, 'data.db'), picture);
  writeFileSync(join(environment.project, 'go'), '');
  const expectedError = `Error: the command was not run: the attachment ${picture} is gone, or has become a link.`;
  expect((await waitForWorkerReplies(environment, 'requester', 4)).sort()).toEqual([
    expectedError,
    'did a',
    'did b',
    'did c',
  ]);
});

test.each(['SIGINT', 'SIGKILL', 'hcom kill'])('the queue survives %s', async (stopMethod) => {
  const environment = createTestEnvironment();
  await environment.join('requester');
  const first = await startInProcessAgent(environment, 'worker', 'w', '--', ...gatedCommand);
  for (const job of ['a', 'b']) await environment.hcom('send', '@w', '--name', 'requester', '--quiet', '--', job);
  const pid = await waitForJobPid(environment, 'a');
  if (stopMethod === 'hcom kill') await environment.hcom('kill', 'w');
  else first.child.kill(stopMethod as NodeJS.Signals);
  expect((await first.done).code).toBe(stopMethod === 'SIGKILL' ? null : 0);
  if (stopMethod !== 'SIGKILL') expect(findProcess(pid)).toBeUndefined();
  writeFileSync(join(environment.project, 'go'), '');
  await waitUntil(() => !findProcess(pid));
  await startInProcessAgent(environment, 'worker', 'w', '--', ...gatedCommand);
  expect(await waitForWorkerReplies(environment, 'requester', 2)).toEqual(['did a', 'did b']);
  expect(await environment.listEvents('--from', 'w')).toHaveLength(2);
});

test('broadcasts and replies run no command, and a long exchange does not reach loop_limit', async () => {
  const { environment, store } = createTestRuntime('requester');
  await environment.hcom('config', 'loop_limit', '4');
  const worker = await startInProcessAgent(environment, 'worker', 'w', '--', 'cat');
  await environment.hcom('send', '@all', '--', 'good morning');
  await environment.readMessages('requester');
  patchAgent(store, 'requester', { chainDepth: 3 });
  for (let turn = 0; turn < 5; turn++) {
    const { id, text } = await sendAndWaitForReply(environment, '@w', '--name', 'requester', '--', `turn ${turn}`);
    expect(text).toBe(`turn ${turn}`);
    await environment.hcom('send', '--reply-to', String(id), '--name', 'requester', '--', 'thanks');
  }
  await waitUntil(() => worker.output.stdout.match(/is not a request/g)?.length === 6);
  expect(await environment.listEvents('--from', 'w')).toHaveLength(5);
  expect(findAgent(store, 'requester')?.isPaused).toBeUndefined();
});

test('a restricted sender needs --accept-all', async () => {
  const { environment, runtime, agents } = createTestRuntime('boxed');
  const sender = { from: 'boxed', agent: agents[0], isRestricted: true };
  await startInProcessAgent(environment, 'worker', 'closed', '--', 'cat');
  await startInProcessAgent(environment, 'worker', 'w', '--accept-all', '--', 'cat');
  await expect(sendMessage(runtime, sender, { targets: ['closed'], text: 'hi' })).rejects.toThrow('--accept-all');
  await sendMessage(runtime, sender, { targets: ['w'], text: 'hi' });
  expect(await waitForWorkerReplies(environment, 'boxed', 1)).toEqual(['hi']);

  await startInProcessAgent(environment, 'worker', 'slow', '--accept-all', '--', 'sleep', '600');
  await sendMessage(runtime, sender, { targets: ['slow'], text: 'touch escaped' });
  await environment.hcom('kill', 'slow');
  expect((await environment.run(['worker', 'slow', '--', 'sh'])).stderr).toContain(
    'received under --accept-all still wait',
  );
});

test('an invalid command line or a name in use is rejected with the remedy', async () => {
  const environment = createTestEnvironment();
  await environment.join('script');
  await startInProcessAgent(environment, 'worker', 'w', '--', 'cat');
  const expectedErrors = {
    'w -- cat': 'is running already',
    'script -- cat': 'belongs to another agent',
    x: 'then -- and a command',
    'x -- no-such-program': 'no such program',
    'x -- {prompt}': 'only in the arguments',
    'x -- bash -lc {prompt}': "would run the sender's text",
    'x -- timeout 5 sh -c -- {prompt}': "would run the sender's text",
    'x --concurrency 0 -- cat': 'from 1 to 100',
  };
  for (const [commandLine, reason] of Object.entries(expectedErrors)) {
    expect(await environment.run(['worker', ...commandLine.split(' ')])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(reason),
    });
  }
});
