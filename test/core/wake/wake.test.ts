import { expect, test } from 'vitest';
import { captureScreens } from '../../../src/core/agents/screen-capture.ts';
import { createBulkReader } from '../../../src/core/lifecycle/listen.ts';
import { deliverMessages } from '../../../src/core/messaging/deliver.ts';
import { enqueueNotice } from '../../../src/core/messaging/enqueue.ts';
import { sendInTransaction } from '../../../src/core/messaging/send.ts';
import { preparePaths } from '../../../src/core/runtime/paths.ts';
import { RuntimeContext } from '../../../src/core/runtime/runtime-context.ts';
import { typeWake } from '../../../src/core/wake/typing.ts';
import { isRunning } from '../../../src/lib/process/process-table.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { openRuntime } from '../../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

const pastedWake = '\x1b[200~<hcom>\x1b[201~';

async function launchIdleAgent(env = {}) {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const agent = await launchFakeAgent(environment, { hasPrompt: true, env });
  const pane = (await agent.getRow()).launch_context.pane_id;
  const sendMessage = (text: string, ...flags: string[]) =>
    environment.hcom('send', `@${agent.name}`, ...flags, '--', text);
  const countDeliveries = (text: string) => agent.readLog('context').join().split(text).length - 1;
  return { environment, agent, pane, sendMessage, countDeliveries };
}

/** The agent's record and screen, for a test that types without the daemon. */
async function loadAgentAndCapture(environment: TestEnvironment, name: string) {
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  const record = findAgent(runtime.store, name);
  runtime.close();
  return { record, capture: (await captureScreens([record]))[0] };
}

test('a wake is one paste and one Enter, and contains no message text', async () => {
  const { agent, sendMessage } = await launchIdleAgent();
  await sendMessage('hello \r there');
  await agent.waitForMessage('hello');
  expect(agent.readLog('keys').join('')).toBe(`${pastedWake}\r`);
  expect(agent.readLog('prompt')).toEqual(['<hcom>']);
});

test('parallel sends produce only bare wake prompts, and each message is delivered once', async () => {
  const { environment, agent, sendMessage, countDeliveries } = await launchIdleAgent();
  const texts = Array.from({ length: 10 }, (_, index) => `parallel ${index} of ten`);
  await Promise.all(texts.map((text) => sendMessage(text)));
  await agent.waitForAgentState((row) => row.unread_count === 0 && row.status === 'listening');
  expect(texts.map(countDeliveries)).toEqual(texts.map(() => 1));
  expect(new Set(agent.readLog('prompt'))).toEqual(new Set(['<hcom>']));
  await waitUntil(async () => JSON.parse(await environment.hcom('term', agent.name, '--json')).prompt_empty);
});

test('a stream of messages is delivered in order, including those sent during a delivery', async () => {
  const { agent, sendMessage } = await launchIdleAgent();
  for (let index = 0; index < 25; index++) await sendMessage(`<${index}>`);
  await agent.waitForMessage('<24>');
  expect(agent.readLog('context').join().match(/<\d+>/g)).toEqual(
    Array.from({ length: 25 }, (_, index) => `<${index}>`),
  );
});

test('no second wake is sent while one is unanswered', async () => {
  const { agent, sendMessage } = await launchIdleAgent({ FAKE_AGENT_DROPS_PROMPTS: '1' });
  await sendMessage('one');
  await waitUntil(() => agent.readLog('prompt').length > 0);
  await sendMessage('two');
  await agent.waitForAgentState((row) => row.unread_count === 2 && row.held.seconds >= 2);
  expect(agent.readLog('keys').join('')).toBe(`${pastedWake}\r`);
});

test('a message sent during a delivery gets its own wake', async () => {
  const { environment, agent, sendMessage } = await launchIdleAgent();
  const runtime = openRuntime(environment);
  // This reader holds the first message until the turn that it woke has ended and the second has been sent.
  const acceptSlowly = async () => {
    await waitUntil(() => agent.readLog('prompt').length > 0);
    await agent.waitForAgentState((row) => row.status === 'listening' && row.status_context === '');
    await sendMessage('second');
  };
  enqueueNotice(runtime.store, agent.name, 'first');
  await deliverMessages(runtime.store, findAgent(runtime.store, agent.name), createBulkReader(String, acceptSlowly));
  await agent.waitForMessage('second');
  expect(agent.readLog('context').join()).not.toContain('first');
});

test('Enter is delayed until a CLI that processes pastes slowly can accept it', async () => {
  const { environment, agent } = await launchIdleAgent({ FAKE_AGENT_AFTER_PASTE: 'lag' });
  const { record, capture } = await loadAgentAndCapture(environment, agent.name);
  expect(await typeWake(record, capture, { enterDelayMs: 600 })).toBe('submitted');
  await waitUntil(() => agent.readLog('prompt').length > 0);
  expect(agent.readLog('prompt')).toEqual(['<hcom>']);
});

test('a draft blocks the wake until it is cleared, and the sender and the user are notified once', async () => {
  const { environment, agent, pane, sendMessage } = await launchIdleAgent();
  await environment.hcom('config', 'hold_notice', '1');
  await environment.join('ann');
  await environment.tmux('send-keys', '-t', pane, '-l', 'half a thought');
  await waitUntil(
    async () => JSON.parse(await environment.hcom('term', agent.name, '--json')).input_text === 'half a thought',
  );
  await sendMessage('waiting', '--name', 'ann');
  await agent.waitForAgentState((row) => row.held?.reason === 'draft' && row.status_context === 'tui:prompt-has-text');
  expect(await environment.hcom('list')).toMatch(/mail waiting \d+s: a draft is in its prompt/);
  expect(await environment.hcom('receipts', '--name', 'ann')).toContain('held (a draft');
  expect(await environment.hcom('listen', '30', '--name', 'ann')).toMatch(
    /Your mail #\d+ to \w+ has been held for \d+s: a draft/,
  );
  expect(agent.readLog('keys').join('')).toBe('half a thought');

  await environment.tmux('send-keys', '-t', pane, 'C-u');
  await agent.waitForMessage('waiting');
  expect(await environment.readMessages('ann')).toEqual([]);
  expect(
    (await environment.listEvents('--type', 'life')).filter(({ data }) => data.action === 'mail_held'),
  ).toHaveLength(1);
});

test('no key is sent to a dialog that no hook reported, and the message is delivered when it closes', async () => {
  const { agent, sendMessage } = await launchIdleAgent();
  await agent.showView('dialog');
  await sendMessage('after the dialog');
  await agent.waitForAgentState((row) => row.status === 'blocked' && row.held?.reason === 'dialog');
  expect(agent.readLog('keys')).toEqual([]);
  await agent.showView('idle');
  await agent.waitForMessage('after the dialog');
});

test.each([
  ['typing', 'draft', `\x1b[H${'\x1b[3~'.repeat(6)}\x1b[F`],
  ['dialog', 'dialog', ''],
])('Enter is not sent if %s interrupts the paste', async (interference, reason, removalKeys) => {
  const { agent, sendMessage } = await launchIdleAgent({ FAKE_AGENT_AFTER_PASTE: interference });
  await sendMessage('hello');
  await agent.waitForAgentState((row) => row.held?.reason === reason);
  expect(agent.readLog('keys').join('')).toBe(pastedWake + removalKeys);
});

test('copy mode blocks the wake until the user leaves it', async () => {
  const { environment, agent, pane, sendMessage } = await launchIdleAgent();
  await environment.tmux('copy-mode', '-t', pane);
  await sendMessage('after scrolling');
  await agent.waitForAgentState((row) => row.held?.reason === 'copy-mode');
  expect(await environment.tmux('display', '-p', '-t', pane, '#{pane_in_mode}')).toBe('1\n');
  expect(agent.readLog('keys')).toEqual([]);
  await environment.tmux('send-keys', '-t', pane, '-X', 'cancel');
  await agent.waitForMessage('after scrolling');
});

test('a busy agent is not woken until its screen shows that it is idle, even if no hook reports that', async () => {
  const { agent, sendMessage } = await launchIdleAgent();
  await agent.showView('busy');
  await agent.waitForAgentState((row) => row.status === 'active');
  await sendMessage('when you are done');
  await agent.waitForAgentState((row) => row.held?.reason === 'busy' && row.held.seconds >= 1);
  expect(agent.readLog('keys')).toEqual([]);
  await agent.showView('idle');
  await agent.waitForMessage('when you are done');
  expect(agent.readLog('prompt')).toEqual(['<hcom>']);
});

test('an agent with hooks disabled gets one wake, and then the pasted message', async () => {
  const { environment, agent, sendMessage } = await launchIdleAgent({ FAKE_AGENT_NO_HOOKS: '1' });
  await sendMessage('by paste');
  await waitUntil(() => agent.readLog('prompt').length === 2);
  expect(agent.readLog('prompt')).toEqual(['<hcom>', expect.stringMatching(/^You are .*<hcom>.*by paste\n<\/hcom>$/s)]);
  expect(await environment.hcom('status')).toContain('The hooks of Claude do not answer');
});

test('no key is sent to a process that has exited since its screen was captured', async () => {
  const { environment, agent } = await launchIdleAgent();
  const { record, capture } = await loadAgentAndCapture(environment, agent.name);
  expect(
    await typeWake({ ...record, process: { ...record.process, start: 'earlier' } }, capture, { enterDelayMs: 0 }),
  ).toBe('blocked');
  expect(agent.readLog('keys')).toEqual([]);
});

test("a message is not typed into the pane after the agent's process has exited", async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const shell = environment.env.TMUX_PANE;
  await environment.tmux('send-keys', '-t', shell, 'hcom start --as kit -- cat', 'Enter');
  const { launch_context } = await waitUntil(async () =>
    (await environment.listAgents()).find((row) => row.status === 'listening'),
  );
  const runtime = openRuntime(environment);
  const { process: agentProcess } = findAgent(runtime.store, 'kit');
  // Suspending the daemon keeps the agent live, so the send succeeds after the process has exited. The signal is sent
  // inside a transaction, so that the daemon is not suspended while it holds the write lock.
  const daemonPid = await environment.getDaemonPid();
  runtime.store.write(() => process.kill(daemonPid, 'SIGSTOP'));
  let messageId: number;
  try {
    process.kill(launch_context.pid);
    await waitUntil(() => !isRunning(agentProcess));
    const sent = runtime.store.write(() =>
      sendInTransaction(runtime, { from: 'bigboss' }, { text: 'touch ran', targets: ['kit'] }),
    );
    expect(sent.recipients).toEqual(['kit']);
    messageId = sent.id;
  } finally {
    process.kill(daemonPid, 'SIGCONT');
  }
  await waitUntil(async () => (await environment.listAgents()).length === 0);
  await environment.tmux('send-keys', '-t', shell, 'echo still $((6 * 7))', 'Enter');
  const screen = await waitUntil(() =>
    environment.tmux('capture-pane', '-p', '-t', shell).then((text) => /still 42/.test(text) && text),
  );
  expect(screen).not.toContain('touch ran');
  expect(JSON.parse(await environment.hcom('receipts', `${messageId}`, '--json'))).toMatchObject([{ state: 'held' }]);
});

test('a program receives message bodies one at a time, unchanged', async () => {
  const environment = createTestEnvironment();
  await environment.hcom('start', '--as', 'shell', '--headless', '--', 'bash', '--norc');
  await environment.hcom('send', '@shell', '--', 'echo "one $((1 + 1))"');
  await environment.hcom('send', '@shell', '--', 'echo "proceed? (y/n)" | tr a-z A-Z # go on? (y/n)');
  await waitUntil(async () => /one 2\n.*PROCEED/s.test(await environment.hcom('term', 'shell')), {
    describe: () => environment.hcom('term'),
  });
});

test('a program that executes messages accepts them from an agent CLI only with --accept-all', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  await environment.hcom('start', '--as', 'closed', '--headless', '--', 'cat');
  await environment.hcom('start', '--as', 'open', '--headless', '--accept-all', '--', 'cat');
  expect(await agent.run('send', '-b', '@closed', '--', 'ls')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--accept-all'),
  });
  expect(JSON.parse((await agent.run('send', '@all', '--json', '--', 'ls')).stdout).delivered_to).toEqual(['open']);
});
