import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProcess } from '../../../src/lib/process/process-table.ts';
import { FakeAgentCli, launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestRuntime, patchAgent } from '../../support/runtime.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { listNotices, waitForNotice } from '../subscriptions/notices.ts';

const launcher = '[hcom-launcher]';
const spawnChild = (parent: FakeAgentCli) => launchFakeAgent(parent.environment, { env: parent.env });

test('a spawner is notified when its agents are ready, blocked or stopped, except by its own kill', async () => {
  const environment = createTestEnvironment();
  const parent = await launchFakeAgent(environment);
  const waitForLauncherNotice = (text: string) => waitForNotice(environment, parent.name, text, launcher);
  const env = { ...parent.env, HCOM_LAUNCH_TIMEOUT: '0' };
  const { stdout } = await environment.run(['2', 'claude', '--headless', '--batch-id', 'b1'], { env });
  const names = /^Names: (.*)$/m.exec(stdout)[1].split(' ');
  const [first, second] = names.map(
    (name) => new FakeAgentCli(environment, name, join(environment.root, 'fake-agents', name)),
  );
  for (const child of [first, second]) {
    await waitUntil(() => existsSync(join(environment.root, 'fake-agents', `${child.name}.env`)));
    await child.fireHook('SessionStart', { source: 'startup' });
  }
  await waitForLauncherNotice('ready');
  expect(await listNotices(environment, parent.name, launcher)).toEqual([
    `@${parent.name} All 2 instances ready: ${names.join(', ')} (batch: b1)`,
  ]);
  await first.fireHook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'make' } });
  await waitForLauncherNotice(`${first.name} is blocked: approval of make`);
  await parent.run('kill', first.name);
  process.kill((await second.getRow()).launch_context.pid);
  expect(await waitForLauncherNotice(`${second.name} is gone`)).not.toContain(`${first.name} is gone`);
  expect((await parent.submitPrompt()).context).toContain(`${second.name} is gone`);
});

test('a spawner is notified of the cause of a failed launch', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  writeFileSync(join(environment.bin, 'claude'), '#!/bin/sh\necho no API key; exit 1', { mode: 0o755 });
  await environment.run(['1', 'claude', '--headless', '--batch-id', 'b2', '--name', 'luna']);
  expect(await waitForNotice(environment, 'luna', 'failed', launcher)).toMatch(
    /^@luna Launch failed: \w{4}: .*no API key.* \(batch: b2\)$/,
  );
});

test('spawns that exceed spawn_depth or spawn_count are rejected, and kill --tree kills all descendants', async () => {
  const environment = createTestEnvironment();
  const root = await launchFakeAgent(environment);
  const child = await spawnChild(root);
  const grandchild = await spawnChild(child);
  const deepest = await spawnChild(grandchild);
  const sibling = await spawnChild(root);
  const unrelatedAgent = await launchFakeAgent(environment);
  const getSpawnError = async (parent: FakeAgentCli, count: string, env = {}) => {
    const { code, stderr } = await environment.run([count, 'claude', '--headless'], { env: { ...parent.env, ...env } });
    return code === 1 && stderr;
  };
  expect(await getSpawnError(deepest, '1', { HCOM_SPAWN_DEPTH: '9' })).toContain('only 3 levels deep');
  expect(await getSpawnError(root, '47', { HCOM_SPAWN_COUNT: '99' })).toContain('would exceed the limit of 50');
  await environment.hcom('config', 'spawn_count', '4');
  expect(await getSpawnError(unrelatedAgent, '1')).toContain('would exceed the limit of 4');

  const readTree = async () =>
    (await environment.hcom('list', '--tree')).match(/^[^a-z]*[◉▶] \w+/gm).map((row) => row.replace(/[◉▶] /, ''));
  expect(await readTree()).toEqual([
    root.name,
    `├─ ${child.name}`,
    `│  └─ ${grandchild.name}`,
    `│     └─ ${deepest.name}`,
    `└─ ${sibling.name}`,
    unrelatedAgent.name,
  ]);

  await environment.hcom('kill', child.name);
  expect((await readTree()).slice(0, 2)).toEqual([root.name, `├─ ${grandchild.name}`]);
  const pids = await Promise.all(
    [root, grandchild, deepest, sibling].map(async (one) => (await one.getRow()).launch_context.pid),
  );
  expect(await environment.hcom('kill', '--tree', root.name)).toContain(`Killed 4 (tree of ${root.name})`);
  expect(await readTree()).toEqual([unrelatedAgent.name]);
  await waitUntil(() => !pids.some(findProcess));
});

test('an agent in a spawner cycle can still spawn', async () => {
  const { environment, store } = createTestRuntime('luna', 'nova');
  patchAgent(store, 'luna', { spawner: 'nova' });
  patchAgent(store, 'nova', { spawner: 'luna' });
  const child = await launchFakeAgent(environment, { args: ['--name', 'luna'] });
  expect((await child.getRow()).spawned_by).toBe('luna');
});
