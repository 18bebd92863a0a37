import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { settingsHooks } from '../../../hooks/codex/settings-hooks.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

test('add writes hooks and rules to CODEX_HOME, and remove deletes both', async () => {
  const environment = createTestEnvironment();
  const home = environment.createDirectory('elsewhere');
  const request = {
    env: { ...environment.env, CODEX_HOME: home },
    shimPath: '/bin/hcom',
    cliDirectory: environment.root,
    approvedCommands: ['send'],
  };
  const files = [join(home, 'hooks.json'), join(home, 'rules/hcom-approved.rules')];

  expect(await settingsHooks.add(request)).toEqual({
    path: files[0],
    isChanged: true,
    advice: expect.stringContaining('review'),
  });
  expect(readFileSync(files[1], 'utf8')).toContain('prefix_rule(pattern=["/bin/hcom","send"], decision="allow")');
  await settingsHooks.add({ ...request, approvedCommands: [] });
  expect(files.map(existsSync)).toEqual([true, false]);
  await settingsHooks.add(request);
  await settingsHooks.remove(request);
  expect(files.map(existsSync)).toEqual([false, false]);
});
