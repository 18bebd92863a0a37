import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { preparePaths } from '../../../src/core/runtime/paths.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, packageRoot } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

test('long output arrives complete, and its output file is deleted', async () => {
  const environment = createTestEnvironment();
  await environment.join('ann');
  await environment.getDaemonPid();
  const text = 'é %s \\n 日本\n'.repeat(20_000);
  await environment.run(['send', '@ann'], { input: text });
  expect((await environment.readMessages('ann')).map((message) => message.text)).toEqual([text]);
  const outputDirectory = join(preparePaths(environment.env, '/').run, 'output');
  expect(existsSync(outputDirectory)).toBe(true);
  await waitUntil(() => readdirSync(outputDirectory).length === 0);
});

test('a long message that cannot be printed stays unread', async () => {
  const environment = createTestEnvironment();
  await environment.join('ann');
  await environment.getDaemonPid();
  await environment.run(['send', '@ann'], { input: 'x'.repeat(100_000) });
  const command = `'${join(packageRoot, 'bin/hcom')}' listen 0 --name ann >/dev/full`;
  expect((await environment.start(['bash', '-c', command]).done).code).toBe(1);
  await waitUntil(async () => (await environment.readMessages('ann')).length === 1);
});

test("the shim's own variables do not overwrite an agent's environment variables", async () => {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  const env = Object.fromEntries(
    'name dir port key status input node package'.split(' ').map((name) => [name, 'mine']),
  );
  expect((await launchFakeAgent(environment, { env })).launchEnv).toMatchObject(env);
});

test('a variable that contains the separator does not corrupt the next variable', async () => {
  const environment = createTestEnvironment();
  await environment.join('ann');
  await environment.getDaemonPid();
  const env = { TMPDIR: `/tmp${'\x1f1'.repeat(12)}` };
  expect(await environment.run(['send', '@ann', '--', 'hi'], { env })).toMatchObject({ code: 0 });
  expect(await environment.readMessages('ann')).toMatchObject([{ from: 'bigboss', text: 'hi' }]);
});

test('with POSIXLY_CORRECT set and no daemon, a command still runs', async () => {
  const environment = createTestEnvironment();
  const { code, stdout } = await environment.run(['--version'], { env: { POSIXLY_CORRECT: '1' } });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^hcom \d/)]);
});

test('a hook whose payload ends in a newline is handled once, and receives pending messages', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const runHook = (event: string, fields: object) =>
    environment.run(['hook', 'claude'], { env: agent.env, input: `${agent.buildPayload(event, fields)}\n` });
  for (let call = 0; call < 20; call++)
    await runHook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'ls' } });
  expect(await environment.listEvents('--cmd', 'ls')).toHaveLength(20);
  await environment.hcom('send', `@${agent.name}`, '--', 'news');
  expect((await runHook('PostToolBatch', { tool_calls: [] })).stdout).toContain('news');
  expect((await agent.getRow()).unread_count).toBe(0);
});
