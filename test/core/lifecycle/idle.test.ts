import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findAgent } from '../../../src/store/agents.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { openRuntime, patchAgent } from '../../support/runtime.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

test('an idle wait does not match an earlier turn of an agent that is working or about to be woken', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const waitForIdle = async () => (await environment.run(['events', '--idle', agent.name, '--wait', '0'])).code;
  await agent.endTurn();
  expect(await waitForIdle()).toBe(0);
  await environment.hcom('send', `@${agent.name}`, '--', 'next job');
  expect(await waitForIdle()).toBe(1);
  await agent.submitPrompt();
  expect(await waitForIdle()).toBe(1);
  await agent.endTurn();
  expect(await waitForIdle()).toBe(0);
});

test("with a Stop hook of the user's, an agent is idle only once its screen shows that", async () => {
  const environment = createTestEnvironment();
  mkdirSync(join(environment.home, '.claude'));
  writeFileSync(join(environment.home, '.claude/settings.json'), '{"hooks": {"Stop": []}}');
  const agent = await launchFakeAgent(environment, { hasPrompt: true });
  await agent.showView('busy');
  await agent.submitPrompt();
  await agent.endTurn();
  expect(await agent.getRow()).toMatchObject({ status: 'active', status_context: 'turn_end_hooks' });
  await agent.showView('idle');
  expect(await agent.waitForAgentState((row) => row.status === 'listening')).toMatchObject({ status_context: '' });
});

test("with a Stop hook of the user's, an agent whose screen cannot be captured still becomes idle", async () => {
  const environment = createTestEnvironment();
  mkdirSync(join(environment.home, '.claude'));
  writeFileSync(join(environment.home, '.claude/settings.json'), '{"hooks": {"Stop": []}}');
  const agent = await launchFakeAgent(environment);
  const { store } = openRuntime(environment);
  const { pane } = findAgent(store, agent.name);
  patchAgent(store, agent.name, { pane: { ...pane, server: join(environment.root, 'missing.sock') } });
  await agent.submitPrompt();
  await agent.endTurn();
  await agent.waitForAgentState((row) => row.status === 'listening');
  patchAgent(store, agent.name, { pane });
});
