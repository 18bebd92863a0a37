import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  recordMilestone,
  recordObservation,
  setAgentSetting,
  setWakeBlocker,
} from '../../../src/core/agents/transitions.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { writeHooks } from '../../features/user-hooks/support.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestRuntime, openRuntime } from '../../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { appendTranscript, buildExchangeJsonl, getTranscriptPath } from '../transcripts/support.ts';

/** Adds a prompt hook that runs until `release` is called. */
function addSlowPromptHook(environment: TestEnvironment) {
  const [started, released] = ['started', 'released'].map((name) => join(environment.root, name));
  const run = `touch '${started}'; until [ -e '${released}' ]; do sleep 0.02; done`;
  writeHooks(environment.state, [{ name: 'slow', trigger: 'user_prompt_submit', run }]);
  return { waitForStart: () => waitUntil(() => existsSync(started)), release: () => writeFileSync(released, '') };
}

test("a killed run's slow hook neither changes the resumed run nor takes its messages", async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  appendTranscript(getTranscriptPath(agent), buildExchangeJsonl('first prompt'));
  const slowHook = addSlowPromptHook(environment);
  const hookCall = agent.submitPrompt();
  await slowHook.waitForStart();
  await environment.hcom('kill', agent.name);
  await environment.run(['r', agent.name, '--headless'], { env: { HCOM_LAUNCH_TIMEOUT: '0' } });
  await environment.hcom('send', `@${agent.name}`, '--', 'for the resumed run');
  const { store } = openRuntime(environment);
  const resumed = findAgent(store, agent.name);
  expect(resumed.status.value).toBe('launching');

  slowHook.release();
  expect((await hookCall).context).not.toContain('for the resumed run');
  expect(await agent.getRow()).toMatchObject({ status: 'launching', hooks_bound: false, unread_count: 1 });
  expect(findAgent(store, agent.name)).toEqual(resumed);
});

test('a slow hook still applies to an agent that is renamed while it runs', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const slowHook = addSlowPromptHook(environment);
  const hookCall = agent.submitPrompt();
  await slowHook.waitForStart();
  await agent.run('start', '--as', 'renamed');
  await environment.hcom('send', '@renamed', '--', 'after the rename');

  slowHook.release();
  expect((await hookCall).context).toContain('after the rename');
  expect(await environment.findAgent('renamed')).toMatchObject({ status: 'active', status_context: 'prompt' });
});

test('concurrent writers that hold the same copy of a record lose no update', () => {
  const { store, agents } = createTestRuntime('luna');
  const [staleCopy] = agents;
  for (const name of ['timeout', 'hints']) {
    setAgentSetting(store, staleCopy, name, '1');
    recordObservation(store, staleCopy, { adapterState: { [name]: '1' } }, 'turn-continued');
    recordMilestone(store, staleCopy, 'stop-gate');
  }
  const both = { timeout: '1', hints: '1' };
  expect(findAgent(store, 'luna')).toMatchObject({
    settings: both,
    adapterState: both,
    continuationCount: 2,
    stopGateCount: 2,
  });
});

test('a transition that changes nothing does not commit', () => {
  const { environment, store, agents } = createTestRuntime('luna');
  const observer = openRuntime(environment).store;
  setWakeBlocker(store, agents[0], { kind: 'draft', detail: undefined });
  const version = observer.getDataVersion();
  setWakeBlocker(store, agents[0], { kind: 'draft', detail: undefined });
  expect(observer.getDataVersion()).toBe(version);
  setWakeBlocker(store, agents[0], undefined);
  expect(observer.getDataVersion()).not.toBe(version);
});
