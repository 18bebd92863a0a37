import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detectSecretKind } from '../../../src/features/user-hooks/built-in/secrets.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { readHookLog, waitForHookLogEntry, writeTextFile } from './support.ts';

const fakeAwsKey = `AKIA${'Q7'.repeat(8)}`;

test('tool calls, turns, errors and conversations are recorded', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  await agent.submitPrompt();
  await agent.fireBeforeTool('Bash', { command: 'npm test' });
  await agent.fireBeforeTool('Edit', { file_path: '/a.ts' });
  await agent.endTurn();
  await agent.submitPrompt();
  await agent.fireHook('StopFailure', { error: 'server_error' });
  await environment.hcom('kill', agent.name);
  expect((await readHookLog(environment, '--agent', agent.name)).map((text) => text.replace(/\d+s$/, 'Ns'))).toEqual([
    'Bash npm test',
    'Edit /a.ts',
    'turn 1 UsedTools: 2 tool calls, 1 file edited, Ns',
    'turn 2 Failed: 0 tool calls, 0 files edited, Ns',
    'api_error: server_error',
    '2 turns, 2 tool calls, 1 file edited, Ns',
  ]);
  expect(await readHookLog(environment, 'tool-audit', '--last', '1')).toEqual(['Edit /a.ts']);
});

test('a secret in a reply or message causes a warning that does not quote it', async () => {
  const environment = createTestEnvironment();
  await environment.join('ci');
  const sendOutput = await environment.hcom('send', '@bigboss', '--name', 'ci', '--', `use ${fakeAwsKey}`);
  expect(await waitForHookLogEntry(environment, 'secret-warning')).toMatch(
    /^warning: message #\d+ holds what looks like an AWS access key$/,
  );
  // `send` ends by printing the sender's unread messages, so it delivers the notice if the daemon has queued it by then.
  const receivedTexts = [sendOutput, ...(await environment.readMessages('ci')).map(({ text }) => text)];
  expect(receivedTexts.join('\n').match(/tell @bigboss/g)).toHaveLength(1);

  const agent = await launchFakeAgent(environment);
  expect((await agent.endTurn({ last_assistant_message: `it is ${fakeAwsKey}` })).reply).toEqual({
    systemMessage: "hcom hook 'secret-warning' warns: the reply holds what looks like an AWS access key",
  });
});

test.each([
  [`ghp_${'a1B'.repeat(12)}`, 'a GitHub token'],
  [`sk-ant-api03-${'aB3'.repeat(20)}`, 'an API key'],
  ['-----BEGIN OPENSSH PRIVATE KEY-----', 'a private key'],
  ['postgres://app:s3cr3t-word@db/app', 'a password in an address'],
  ['"api_key": "9f8e7d6c5b4a39281706"', 'a password or key'],
  ['postgres://user:password@db/app and https://example.com:8080/a@b', undefined],
  ['see the task-list-of-things-that-are-Still-to-be-done-today', undefined],
  ['password = "$DATABASE_PASSWORD_1", token: "your-token-goes-here"', undefined],
])('%s is detected as %s', (text, kind) => expect(detectSecretKind(text)).toBe(kind));

test("a checkpoint every N turns changes neither branch nor index, and runs none of the repository's hooks", async () => {
  const environment = createTestEnvironment();
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: environment.project, env: environment.env, encoding: 'utf8', stdio: 'pipe' });
  git('init');
  writeTextFile(join(environment.project, 'staged.txt'), 'one');
  git('add', '.');
  writeTextFile(join(environment.project, 'staged.txt'), 'two');
  writeTextFile(join(environment.project, 'new.txt'), 'new');
  const hook = join(environment.project, '.git/hooks/reference-transaction');
  writeTextFile(join(environment.project, '.git/hooks/.keep'), '');
  writeFileSync(hook, `#!/bin/sh\ntouch ${environment.root}/ran\n`, { mode: 0o755 });
  const index = readFileSync(join(environment.project, '.git/index'));
  await environment.hcom('config', 'checkpoint_turns', '2');
  const agent = await launchFakeAgent(environment);
  for (const _ of [1, 2]) {
    await agent.submitPrompt();
    await agent.endTurn();
  }

  const ref = `refs/hcom/checkpoints/${agent.name}`;
  expect(await waitForHookLogEntry(environment, 'checkpoint')).toMatch(new RegExp(`^ok: turn 2 is \\w+ on ${ref}$`));
  expect(git('show', `${ref}:staged.txt`, `${ref}:new.txt`)).toBe('twonew');
  expect(git('for-each-ref', '--format=%(refname) %(subject)')).toBe(`${ref} Checkpoint: ${agent.name}, turn 2\n`);
  expect(readFileSync(join(environment.project, '.git/index'))).toEqual(index);
  expect(existsSync(join(environment.root, 'ran'))).toBe(false);
});

test('the user is alerted to a secret', async () => {
  const environment = createTestEnvironment();
  const alerts = join(environment.root, 'alerts');
  await environment.join('ana');
  await environment.hcom('config', 'notify', 'command');
  await environment.hcom('config', 'notify_command', `sh -c 'echo "$HCOM_ALERT_KIND $0" >>${alerts}'`);
  await environment.hcom('send', '@ana', '--from', 'ci', '--', fakeAwsKey);
  await expect
    .poll(() => readFileSync(alerts, 'utf8'), { timeout: 30_000 })
    .toMatch(/^hook hcom: ci: message #\d+ holds/);
});
