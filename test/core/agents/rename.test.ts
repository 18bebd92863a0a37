import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getAgentDirectory } from '../../../src/core/runtime/paths.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { getDenialReason } from '../../features/user-hooks/support.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { openRuntime } from '../../support/runtime.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

async function launchWithPeer() {
  const environment = createTestEnvironment();
  await environment.join('peer');
  const agent = await launchFakeAgent(environment);
  const runAsAgent = async (...args: string[]) => {
    const { code, stdout, stderr } = await agent.run(...args);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const sendAsPeer = async (...args: string[]) =>
    JSON.parse(await environment.hcom('send', '--name', 'peer', '--json', ...args));
  return { environment, agent, runAsAgent, sendAsPeer };
}

test('claims, thread memberships and subscriptions follow a rename', async () => {
  const { environment, agent, runAsAgent, sendAsPeer } = await launchWithPeer();
  const other = await launchFakeAgent(environment);
  await runAsAgent('claim', 'src/parser.ts');
  await runAsAgent('send', '@peer', '--thread', 'design', '--', 'hello');
  const [subscriptionId] = /sub-\w+/.exec(await runAsAgent('events', 'sub', '--action', 'stopped', '--agent', 'peer'));
  await runAsAgent('start', '--as', 'renamed');

  const edit = { file_path: join(environment.project, 'src/parser.ts') };
  expect(getDenialReason(await other.fireBeforeTool('Edit', edit))).toContain('by renamed');
  expect(getDenialReason(await agent.fireBeforeTool('Edit', edit))).toBeUndefined();
  expect((await sendAsPeer('--thread', 'design', '--', 'update')).delivered_to).toEqual(['renamed']);
  expect(await runAsAgent('events', 'sub', '--action', 'stopped', '--agent', 'peer')).toContain(
    `${subscriptionId} already exists`,
  );
  await environment.hcom('stop', 'peer');
  await waitUntil(async () => (await environment.hcom('inbox', 'renamed')).includes(subscriptionId));
});

test("another agent's subscription to the agent follows a rename", async () => {
  const { environment, agent, runAsAgent } = await launchWithPeer();
  await environment.hcom('events', 'sub', '--agent', agent.name, '--context', 'tool:Bash', '--name', 'peer');
  await runAsAgent('start', '--as', 'renamed');
  await agent.fireBeforeTool('Bash');
  expect(await environment.hcom('listen', '30', '--name', 'peer')).toContain('renamed');
});

test('a request read before a rename can be answered after it', async () => {
  const { environment, agent, runAsAgent } = await launchWithPeer();
  const pendingSend = environment.run(['send', `@${agent.name}`, '--name', 'peer', '--wait', '60', '--', 'question']);
  await waitUntil(async () => (await agent.fireAfterTool()).context.includes('question'));
  await waitUntil(async () => (await agent.getRow()).unread_count === 0);
  await runAsAgent('start', '--as', 'renamed');
  await runAsAgent('send', '@peer', '--', 'the answer');
  expect(await pendingSend).toMatchObject({ code: 0, stdout: expect.stringContaining('the answer') });
});

test('a reply reaches a renamed sender, even if another agent has taken its previous name', async () => {
  const { environment, agent, runAsAgent, sendAsPeer } = await launchWithPeer();
  const { id } = JSON.parse(await runAsAgent('send', '@peer', '--intent', 'request', '--json', '--', 'question'));
  await runAsAgent('start', '--as', 'renamed');
  expect((await environment.run(['send', `@${agent.name}`, '--', 'hi'])).stderr).toContain(
    'has been renamed to renamed',
  );
  await environment.join(agent.name);
  expect((await sendAsPeer('--reply-to', `${id}`, '--', 'the answer')).delivered_to).toEqual(['renamed']);
});

test("a rename keeps the agent's subagents, spawned agents, key and private directory", async () => {
  const { environment, agent, runAsAgent } = await launchWithPeer();
  const { store, paths } = openRuntime(environment);
  const spawned = await launchFakeAgent(environment, { env: agent.env });
  await agent.fireBeforeTool('Bash', { command: 'hcom send @peer -- hi' }, { agent_id: 'a1', agent_type: 'Explore' });
  const before = findAgent(store, agent.name);
  await runAsAgent('start', '--as', 'renamed');

  expect((await spawned.getRow()).spawned_by).toBe('renamed');
  expect((await environment.findAgent(`${agent.name}_explore_1`)).parent_name).toBe('renamed');
  const after = findAgent(store, 'renamed');
  expect([after.key, after.runId, getAgentDirectory(paths, after)]).toEqual([
    before.key,
    before.runId,
    getAgentDirectory(paths, before),
  ]);
});

test("a rename to a stopped agent's name inherits its unread messages without duplicates", async () => {
  const { environment, agent, runAsAgent } = await launchWithPeer();
  await environment.hcom('send', '@peer', '--', 'to the stopped agent');
  await environment.hcom('send', '@peer', `@${agent.name}`, '--', 'to both');
  await environment.hcom('stop', 'peer');
  await runAsAgent('start', '--as', 'peer');
  expect((await agent.fireAfterTool()).context.match(/to the stopped agent|to both/g)).toEqual([
    'to the stopped agent',
    'to both',
  ]);
});
