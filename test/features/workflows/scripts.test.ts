import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, packageRoot, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

function addScript(environment: TestEnvironment, file: string, text: string) {
  const directory = join(environment.env.HCOM_DIR, 'scripts');
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, file), text);
}

test('run lists the summary of each workflow, and a user script overrides a bundled workflow', async () => {
  const environment = createTestEnvironment();
  expect(await environment.hcom('run', 'debate', '--help')).toContain('--workers');
  expect(await environment.hcom('run', 'debate', '--source')).toContain('export async function runDebateWorkflow');
  addScript(environment, 'debate.sh', '#!/bin/bash\n# My own debate\necho mine "$@"\n');
  addScript(environment, 'Count.PY', '\uFEFF"""Counts things."""\r\nprint(6 * 7)\r\n');
  addScript(environment, '_shared.sh', '# Not a workflow\n');

  const list = await environment.hcom('run');
  expect(list).toMatch(/debate +\(replaced by yours\)\n {2}fatcow +An agent/);
  expect(list).toMatch(/:\n {2}count +Counts things\.\n {2}debate +My own debate\n\n/);
  expect(await environment.hcom('run', 'debate', '--help')).toBe('mine --help\n');
  expect(await environment.hcom('run', 'debate', '--source')).toContain('# My own debate');
  expect(await environment.hcom('run', 'count')).toBe('42\n');
  expect(await environment.hcom('run', '--help')).toContain('run WORKFLOW');
  expect(await environment.run(['run', 'cuont'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('mean count?'),
  });
});

test('a script receives --name and its unmodified arguments, and its stdio and exit code pass through', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna', '--tag', 'team');
  addScript(environment, 'echo.sh', 'printf "<%s>" "$@"; cat; hcom list --names >&2; exit 7\n');
  const args = ['a b', '-x', '$HOME', '--name', 'team-luna', '', '--', '--source', '--name'];
  expect(await environment.run(['run', 'echo', ...args], { input: 'typed' })).toEqual({
    code: 7,
    stdout: '<--name><luna><a b><-x><$HOME><><--><--source><--name>typed',
    stderr: 'team-luna\n',
  });
  expect(await environment.run(['run', 'echo', '--name', 'nobody'])).toMatchObject({ code: 1, stdout: '' });
});

test.each(['SIGINT', 'SIGTERM'] as const)('%s is forwarded so that a script can clean up', async (signal) => {
  const environment = createTestEnvironment();
  addScript(environment, 'wait.sh', "trap 'echo cleaned; exit 9' INT TERM; echo ready; while :; do sleep 0.05; done\n");
  const run = environment.start(['hcom', 'run', 'wait']);
  await waitUntil(() => run.output.stdout);
  run.child.kill(signal);
  expect(await run.done).toMatchObject({ code: 9, stdout: 'ready\ncleaned\n' });
});

test.each(['\uFEFFtouch ran\n', 'touch ran\r\n'])('the shell script %j is rejected, with the cause', async (text) => {
  const environment = createTestEnvironment();
  addScript(environment, 'saved.sh', text);
  expect(await environment.run(['run', 'saved'])).toMatchObject({ code: 1, stderr: expect.stringContaining('CRLF') });
});

test('with the state directory inside the project, a script runs only if it and its sibling files are trusted', async () => {
  const environment = createTestEnvironment();
  environment.env.HCOM_DIR = join(environment.project, '.hcom');
  const getExpectedError = (file: string) => ({ code: 1, stderr: expect.stringMatching(`${file}.* not trusted`) });
  addScript(environment, 'job.py', 'import _text\nopen("ran", "w").write(_text.word)\n');
  addScript(environment, '_text.py', 'word = "one"\n');
  expect(await environment.run(['run', 'job'])).toMatchObject(getExpectedError('job.py'));
  expect(await environment.hcom('run')).toContain('hooks trust');
  expect(existsSync(join(environment.project, 'ran'))).toBe(false);

  await environment.hcom('hooks', 'trust');
  await environment.hcom('run', 'job');
  await environment.hcom('run', 'job');
  addScript(environment, '_text.py', 'word = "two"\n');
  expect(await environment.run(['run', 'job'])).toMatchObject(getExpectedError('_text.py'));
  expect(readFileSync(join(environment.project, 'ran'), 'utf8')).toBe('one');
});

test('the documented example asks a new agent, prints its answer and kills it', async () => {
  const environment = createTestEnvironment();
  const { name: unrelatedName } = await launchFakeAgent(environment);
  const [, example] = /```bash\n(.*?)```/s.exec(readFileSync(join(packageRoot, 'docs/workflows.md'), 'utf8'));
  addScript(environment, 'second-opinion.sh', example);
  const run = environment.run(['run', 'second-opinion', 'is it so?'], { env: { HCOM_LAUNCH_TIMEOUT: '0' } });
  const { id, data } = await waitUntil(async () => (await environment.listEvents('--intent', 'request'))[0]);
  await environment.hcom('send', '--name', data.delivered_to[0], '--reply-to', String(id), '--', 'it is so');
  expect(await run).toMatchObject({ code: 0, stdout: expect.stringContaining('it is so') });
  expect(await environment.hcom('list', '--names')).toBe(`${unrelatedName}\n`);
});
