import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

function installCli(environment: TestEnvironment, script: string) {
  writeFileSync(join(environment.bin, 'claude'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  environment.env.HCOM_LAUNCH_TIMEOUT = '60';
}

async function launchPrintAgent(environment: TestEnvironment, ...args: string[]) {
  return /^Names: (\w+)$/m.exec(await environment.hcom('claude', '-p', ...args))?.[1];
}

test('a CLI that cannot start fails the launch with its stderr', async () => {
  const environment = createTestEnvironment();
  installCli(environment, 'echo "unknown option --nope" >&2; exit 2');
  const { code, stdout } = await environment.run(['claude', '-p', 'hi', '--nope']);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/Launch failed: \w+: unknown option --nope/)]);
  expect(await environment.listAgents()).toEqual([]);
});

test('messages for a CLI that no longer starts are held, with the error as the reason', async () => {
  const environment = createTestEnvironment();
  installCli(environment, 'echo "not logged in" >&2; exit 1');
  const name = await launchPrintAgent(environment);
  await environment.hcom('send', `@${name}`, '--', 'hello');
  const row = await waitUntil(() =>
    environment.findAgent(name).then((row) => row.held?.reason === 'turn-failed' && row),
  );
  expect(row).toMatchObject({ unread_count: 1, held: { explanation: expect.stringContaining('not logged in') } });
});

test('a CLI crash during a turn is recorded as an error, and an idle agent stops after its timeout', async () => {
  const environment = createTestEnvironment();
  installCli(
    environment,
    `echo '{"type":"system","subtype":"init","session_id":"c1"}'; echo "out of memory" >&2; exit 3`,
  );
  environment.env.HCOM_TIMEOUT = '1';
  const name = await launchPrintAgent(environment, 'hi');
  await waitUntil(async () => !(await environment.findAgent(name)));
  const steps = (await environment.listEvents('--agent', name)).map(({ data }) => data);
  expect(steps).toContainEqual(expect.objectContaining({ context: 'error', detail: 'out of memory' }));
  expect(steps.at(-1)).toMatchObject({ action: 'stopped', reason: 'timeout' });
});

test('a turn ends even if a background process keeps its output streams open', async () => {
  const environment = createTestEnvironment();
  const server = `while [ -d '${environment.root}' ]; do sleep 1; done &`;
  installCli(
    environment,
    `echo '{"type":"system","subtype":"init"}'; ${server}\necho '{"type":"result","result":"done"}'`,
  );
  const name = await launchPrintAgent(environment, 'hi');
  const isIdle = async () => (await environment.findAgent(name)).status === 'listening';
  await expect.poll(isIdle, { timeout: 30_000 }).toBe(true);
});
