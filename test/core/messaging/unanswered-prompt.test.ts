import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { setStatus } from '../../../src/core/lifecycle/status.ts';
import { wouldRepeatDroppedPrompt } from '../../../src/core/messaging/unanswered-prompt.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { openRuntime } from '../../support/runtime.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

/** Returns an agent whose latest prompt carried one request. */
async function startTurnWithRequest(prompt = '<hcom>') {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const { store } = openRuntime(environment);
  await environment.join('boss');
  const sendArgs = ['send', `@${agent.name}`, '--name', 'boss', '--intent', 'request', '--json', '--', 'the job'];
  const { id } = JSON.parse(await environment.hcom(...sendArgs));
  expect((await agent.submitPrompt(prompt)).context).toContain('the job');
  await agent.waitForAgentState((row) => row.unread_count === 0);
  return {
    environment,
    agent,
    id,
    readReceipt: () => environment.hcom('receipts', String(id)),
    // The monitor sets this status when it finds the prompt idle although no hook has ended the turn.
    observeIdleScreen: () =>
      setStatus(store, findAgent(store, agent.name), { value: 'listening', context: 'pty:recovered' }),
    wouldRepeat: () => wouldRepeatDroppedPrompt(store, findAgent(store, agent.name)),
  };
}

test('a message whose prompt started no turn is unread again, and waits for a prompt or a new message', async () => {
  const { environment, agent, id, readReceipt, observeIdleScreen, wouldRepeat } = await startTurnWithRequest();
  observeIdleScreen();
  expect(await readReceipt()).toContain('held (another hook refused');
  expect(await environment.readMessages('boss')).toEqual([]);
  expect(wouldRepeat()).toBe(true);
  await environment.hcom('send', `@${agent.name}`, '--', 'news');
  expect(wouldRepeat()).toBe(false);
  expect((await agent.submitPrompt()).context).toMatch(new RegExp(`#${id}\\] boss.*the job.*news`, 's'));
  await agent.endTurn();
  expect(await readReceipt()).toMatch(/delivered$/m);
  expect((await agent.submitPrompt()).context).toBe('');
});

test('a late response shows that the model had the message, which is then not delivered twice', async () => {
  const { agent, readReceipt, observeIdleScreen } = await startTurnWithRequest();
  observeIdleScreen();
  await agent.fireBeforeTool();
  expect((await agent.fireAfterTool()).context).toBe('');
  expect(await readReceipt()).toMatch(/delivered$/m);
});

test('Esc withdraws a typed prompt with its message', async () => {
  const { agent, wouldRepeat } = await startTurnWithRequest();
  await agent.fireHook('Interrupt');
  await agent.waitForAgentState((row) => row.held?.reason === 'interrupted');
  expect(wouldRepeat()).toBe(true);
  expect((await agent.submitPrompt()).context).toContain('the job');
});

test.each([
  ['Esc after a tool call', '<hcom>', ['PreToolUse', 'Interrupt']],
  ['Esc in a turn that the inbox socket started', '<hcom> ', ['Interrupt']],
  ['an API error', '<hcom>', ['StopFailure']],
])('%s leaves the message delivered', async (_, prompt, events) => {
  const { agent } = await startTurnWithRequest(prompt);
  for (const event of events) await agent.fireHook(event, { tool_name: 'Read', tool_input: {} });
  expect((await agent.submitPrompt()).context).toBe('');
});

test('a response that Esc interrupted is found in the transcript, so its message is not delivered twice', async () => {
  const { agent, id } = await startTurnWithRequest();
  const records = [
    { type: 'user', message: { role: 'user', content: '<hcom>' } },
    { type: 'attachment', attachment: { type: 'hook_additional_context', content: [`<hcom>\n[request #${id}] boss`] } },
    { type: 'assistant', message: { content: [{ type: 'text', text: 'I will' }] } },
  ];
  writeFileSync(
    (await agent.getRow()).transcript_path,
    records.map((record) => `${JSON.stringify(record)}\n`).join(''),
  );
  await agent.fireHook('Interrupt');
  expect((await agent.submitPrompt()).context).toBe('');
});
