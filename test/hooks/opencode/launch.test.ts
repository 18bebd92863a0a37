import { expect, test } from 'vitest';
import { opencode } from '../../../hooks/opencode/opencode.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { prepareTestLaunch } from '../generic/launch-request.ts';

test("the user's inline settings and plugins are kept, and no permission is changed", async () => {
  const environment = createTestEnvironment();
  const OPENCODE_CONFIG_CONTENT = '{"plugin": ["user-value"], /* strict */ "permission": "ask",}';
  const { env } = await prepareTestLaunch(opencode, environment, { env: { OPENCODE_CONFIG_CONTENT } });
  const plugin = ['user-value', `file://${environment.root}/agent/plugin.mjs`];
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toEqual({ plugin, permission: 'ask' });
});

test('invalid inline settings are rejected, not dropped', async () => {
  const launch = prepareTestLaunch(opencode, createTestEnvironment(), {
    env: { OPENCODE_CONFIG_CONTENT: '{"permission":' },
  });
  await expect(launch).rejects.toThrow('OPENCODE_CONFIG_CONTENT is not a JSON object');
});
