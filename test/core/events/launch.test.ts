import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { type LogEntry, writeLog } from './log.ts';

const createLifecycleEntry = (name: string, action: string, batch_id: string, reason?: string): LogEntry => [
  'life',
  name,
  { action, by: 'user', batch_id, reason },
];

async function readLaunchReport(environment: TestEnvironment, ...args: string[]) {
  const { code, stdout } = await environment.run(['events', 'launch', ...args]);
  return { code, ...JSON.parse(stdout) };
}

test('events launch reports a batch as ready even after its agent is killed', async () => {
  const environment = createTestEnvironment();
  expect(await readLaunchReport(environment)).toEqual({ code: 1, status: 'no_launches', message: expect.any(String) });
  const { name } = await launchFakeAgent(environment, { args: ['--batch-id', 'one'] });
  await environment.hcom('kill', name);
  expect(await readLaunchReport(environment, 'one')).toEqual({
    ...{ code: 0, status: 'ready', expected: 1, ready: 1, failed: 0, blocked: 0 },
    ...{ batch_id: 'one', launcher: 'user', instances: [name], timestamp: expect.any(String) },
  });
});

test('events launch distinguishes failed, blocked and timed-out batches, and aggregates them', async () => {
  const environment = createTestEnvironment();
  writeLog(environment, [
    ...[
      createLifecycleEntry('dead', 'created', 'a'),
      createLifecycleEntry('dead', 'launch_failed', 'a', 'no key'),
      createLifecycleEntry('dead', 'stopped', 'a'),
    ],
    ...[
      createLifecycleEntry('held', 'created', 'b'),
      createLifecycleEntry('held', 'launch_blocked', 'b', 'folder trust'),
    ],
    createLifecycleEntry('slow', 'created', 'c'),
  ]);
  expect(await readLaunchReport(environment, 'a')).toMatchObject({
    code: 1,
    status: 'error',
    failures: ['dead: no key'],
  });
  expect(await readLaunchReport(environment, 'b')).toMatchObject({
    code: 2,
    status: 'blocked',
    blockers: ['held: folder trust'],
  });
  expect(await readLaunchReport(environment, 'c', '--timeout', '0')).toMatchObject({
    code: 2,
    status: 'timeout',
    timed_out: true,
  });
  expect(await readLaunchReport(environment, '--timeout', '0')).toMatchObject({
    expected: 3,
    batches: ['a', 'b', 'c'],
  });
  const waiting = readLaunchReport(environment, 'c');
  writeLog(environment, [createLifecycleEntry('slow', 'ready', 'c')]);
  expect(await waiting).toMatchObject({ code: 0, status: 'ready' });
});
