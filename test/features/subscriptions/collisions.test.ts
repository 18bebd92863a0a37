import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createEditEntry, writeLog } from '../../core/events/log.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { createSubscription, listNotices, waitForNotice, waitForSubscriptionsProcessed } from './notices.ts';

test('two agents that edit one file through different paths are each notified once', async () => {
  const environment = createTestEnvironment();
  const [first, second] = [await launchFakeAgent(environment), await launchFakeAgent(environment)];
  await environment.join('bystander');
  await environment.join('lead');
  await createSubscription(environment, '--collision', '--name', 'lead');
  symlinkSync(environment.project, join(environment.root, 'link'));
  for (let round = 0; round < 2; round++) {
    await first.fireBeforeTool('Write', { file_path: join(environment.project, 'new/a.ts') });
    await second.fireBeforeTool('Edit', { file_path: join(environment.root, 'link/new/a.ts') });
  }
  await waitForSubscriptionsProcessed(environment);
  const expectedSuffix = `: ${second.name} and ${first.name} both edited ${environment.project}/new/a.ts$`;
  for (const name of [first.name, second.name, 'lead']) {
    const line = new RegExp(`^@${name} ⚠️ COLLISION \\[sub:sub-\\w{8}\\] #\\d+${expectedSuffix}`);
    expect(await listNotices(environment, name)).toEqual([expect.stringMatching(line)]);
  }
  expect(await listNotices(environment, 'bystander')).toEqual([]);
  expect((await first.fireAfterTool()).context).toContain('COLLISION');
});

test('any file of a multi-file edit can collide, and an edit older than 30 s cannot', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  writeLog(environment, [
    createEditEntry('mira', '/p/c', 31_000),
    ['status', 'nova', { status: 'active', context: 'tool:apply_patch', files: ['/p/a', '/p/b'] }],
    ['status', 'luna', { status: 'active', context: 'tool:apply_patch', files: ['/p/c', '/p/b'] }],
  ]);
  await waitForSubscriptionsProcessed(environment);
  expect(await waitForNotice(environment, 'luna', 'COLLISION')).toMatch(/^[^\n]*luna and nova both edited \/p\/b$/);
});
