import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, packageRoot } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

async function setUpAgents() {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  await environment.join('ann');
  await environment.join('bob', '--tag', 'w');
  await environment.join('cy', '--tag', 'w');
  const sendMessage = async (from: string, ...args: string[]) =>
    String(JSON.parse(await environment.hcom('send', '--name', from, '--json', ...args)).id);
  const getReceiptStates = async (id: string) =>
    JSON.parse(await environment.hcom('receipts', id, '--json')).map(({ state }) => state);
  const startListening = async (name: string) => {
    const listen = environment.start([join(packageRoot, 'bin/hcom'), 'listen', '60', '--name', name]);
    await waitUntil(async () => (await environment.findAgent(name)).status === 'listening');
    return listen;
  };
  return { environment, sendMessage, getReceiptStates, startListening };
}

test('a reply goes to the author, inherits the thread, and answers the request', async () => {
  const { environment, sendMessage, getReceiptStates } = await setUpAgents();
  const id = await sendMessage('ann', '@w', '--intent', 'request', '--thread', 'plan', '--', 'ready?');
  expect(await environment.hcom('inbox', 'bob')).toBe(`[request:plan #${id}] ann -> w-bob:\n> ready?\n`);
  expect(await getReceiptStates(id)).toEqual(['queued', 'queued']);
  await environment.readMessages('bob');
  expect(await getReceiptStates(id)).toEqual(['delivered', 'queued']);
  await sendMessage('bob', '--reply-to', id, '--', 'yes');
  expect(await getReceiptStates(id)).toEqual(['answered', 'queued']);
  expect(await environment.readMessages('ann')).toMatchObject([
    { from: 'bob', text: 'yes', thread: 'plan', reply_to: Number(id) },
  ]);

  await sendMessage('cy', '--thread', 'plan', '--intent', 'inform', '--', 'to the members');
  expect((await environment.listEvents('--intent', 'inform'))[0].data.delivered_to).toEqual(['ann', 'bob']);
  expect(await environment.listEvents('--thread', 'plan')).toHaveLength(3);
  expect(await environment.listEvents('--reply-to', id)).toMatchObject([{ instance: 'bob' }]);
  expect((await environment.run(['send', '--name', 'ann', '--thread', 'new', '--', 'x'])).stderr).toContain(
    'has no members',
  );
});

test('an ack wakes nobody and leaves the request open; the sender is notified once that it is unanswered', async () => {
  const { environment, sendMessage, getReceiptStates, startListening } = await setUpAgents();
  const worker = await launchFakeAgent(environment);
  await worker.submitPrompt();
  const id = await sendMessage('ann', `@${worker.name}`, '--intent', 'request', '--', 'do it');
  await worker.fireAfterTool();
  const listen = await startListening('ann');
  const ack = JSON.parse(
    (await worker.run('send', '--reply-to', id, '--intent', 'ack', '--json', '--', 'on it')).stdout,
  ).id;
  expect(await getReceiptStates(id)).toEqual(['delivered']);
  expect((await environment.findAgent('ann')).status).toBe('listening');

  await worker.endTurn();
  const { stdout } = await listen.done;
  expect(stdout).toMatch(
    new RegExp(
      `on it\n.*\n.*reqwatch-${id}-${worker.name}] #\\d+ ${worker.name} went idle without responding to your request #${id}`,
    ),
  );
  await worker.submitPrompt();
  await worker.endTurn();
  expect(await environment.readMessages('ann')).toEqual([]);
  expect(
    (await environment.run(['send', '--name', 'ann', '--reply-to', `${ack}`, '--intent', 'ack', '--', 'x'])).code,
  ).toBe(1);
  expect((await environment.run(['send', '--name', 'ann', '@bob', '--intent', 'ack', '--', 'x'])).stderr).toContain(
    'needs --reply-to',
  );
});

test('a recipient that stops after reading a request is reported, unless it has answered', async () => {
  const { environment, sendMessage } = await setUpAgents();
  const id = await sendMessage('ann', '@w', '--intent', 'request', '--', 'do it');
  await Promise.all([environment.readMessages('bob'), environment.readMessages('cy')]);
  await sendMessage('cy', '@ann', '--', 'done');
  await environment.hcom('stop', 'tag:w');
  expect((await environment.readMessages('ann')).map(({ text }) => text)).toEqual([
    'done',
    expect.stringContaining(`bob stopped without responding to your request #${id}`),
  ]);
});

test('--wait sends to a whole tag, prints only the replies, and leaves other messages unread', async () => {
  const { environment, sendMessage } = await setUpAgents();
  const pendingSend = environment.run(['send', '--wait', '@w', '--name', 'ann', '--', 'which?']);
  const [{ id }] = await waitUntil(() =>
    environment.readMessages('bob').then((messages) => messages.length > 0 && messages),
  );
  await environment.hcom('send', '@ann', '--', 'unrelated');
  await sendMessage('bob', '--reply-to', `${id}`, '--intent', 'ack', '--', 'thinking');
  await sendMessage('bob', '--reply-to', `${id}`, '--', 'left');
  await sendMessage('bob', '--reply-to', `${id}`, '--', 'on second thought');
  await environment.readMessages('cy');
  await sendMessage('cy', '@ann', '--', 'right');
  expect(await pendingSend).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^.* w-bob -> ann:\n> left\n.* w-cy -> ann:\n> right\n$/),
  });
  expect((await environment.readMessages('ann')).map(({ text }) => text)).toEqual([
    'unrelated',
    'thinking',
    'on second thought',
  ]);
});

test('--wait exits 2 on timeout, naming the missing recipients, and 1 when a recipient stops', async () => {
  const { environment, sendMessage } = await setUpAgents();
  expect(await environment.run(['send', '@bob', '--wait', '0.1', '--', 'q'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('from w-bob'),
  });
  const pendingSend = environment.run(['send', '@ann', '@cy', '--from', 'ci', '--wait', '60', '--', 'q']);
  await waitUntil(async () => (await environment.readMessages('ann')).length > 0);
  await sendMessage('ann', '@ci', '--', 'mine');
  await environment.hcom('stop', 'cy');
  expect(await pendingSend).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('mine'),
    stderr: expect.stringContaining('w-cy: stopped'),
  });
});

test('an expired message is not delivered, and its sender is notified', async () => {
  const { environment, sendMessage, getReceiptStates } = await setUpAgents();
  const id = await sendMessage('ann', '@bob', '--ttl', '50ms', '--', 'stale');
  await sendMessage('ann', '@bob', '--ttl', '2h', '--', 'fresh');
  expect(await environment.hcom('listen', '30', '--name', 'ann')).toContain(
    `Your mail #${id} expired before bob read it`,
  );
  expect(await environment.readMessages('bob')).toMatchObject([{ text: 'fresh' }]);
  expect(await getReceiptStates(id)).toEqual(['expired']);
});

test("a stopped agent's messages stay queued, and a new send fails with the command that restarts it", async () => {
  const { environment, sendMessage, getReceiptStates } = await setUpAgents();
  const id = await sendMessage('ann', '@bob', '--', 'kept');
  expect(await environment.hcom('stop', 'bob')).toBe('Stopped hcom for w-bob.\n');
  expect(await getReceiptStates(id)).toEqual(['held']);
  expect(await environment.run(['send', '@bob', '--', 'x'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('hcom start --as bob'),
  });
  expect(await environment.hcom('start', '--as', 'bob')).toMatch(/^\[hcom:bob\]\nYou are w-bob/);
  expect(await environment.hcom('start', '--as', 'bob')).toMatch(/^\[hcom:bob\]/);
  expect(await environment.readMessages('bob')).toMatchObject([{ text: 'kept' }]);
});

test('listen exits 1 on timeout, 0 when stopped and 130 on SIGTERM, and its agent stays reachable', async () => {
  const { environment, startListening } = await setUpAgents();
  expect(await environment.run(['listen', '1', '--name', 'ann'])).toMatchObject({ code: 1, stdout: '' });
  expect((await environment.run(['listen', '1'])).stderr).toContain('who you are');
  const killed = await startListening('ann');
  killed.child.kill('SIGTERM');
  expect((await killed.done).code).toBe(130);
  await waitUntil(async () => (await environment.findAgent('ann')).status === 'inactive');
  const stopped = await startListening('ann');
  await environment.hcom('stop', 'ann');
  expect((await stopped.done).code).toBe(0);
});

test.each([2, 3])(
  'a cycle of %i auto-replying agents is paused, with its messages kept, until the user unpauses it',
  async (size) => {
    const { environment, sendMessage } = await setUpAgents();
    await environment.hcom('config', 'loop_limit', '10');
    const cycle = ['ann', 'bob', 'cy'].slice(0, size);
    let turn = 0;
    const sendUntilPaused = async () => {
      const start = turn;
      do await sendMessage(cycle[turn % size], `@${cycle[++turn % size]}`, '--', 'thanks');
      while ((await environment.readMessages(cycle[turn % size])).length > 0 && turn < 100);
      return turn - start;
    };
    expect(await sendUntilPaused()).toBe(10);
    expect(await environment.findAgent(cycle[turn % size])).toMatchObject({
      unread_count: 1,
      held: { reason: 'paused' },
    });
    expect((await environment.listEvents('--type', 'life')).at(-1).data.action).toBe('paused');
    expect(await environment.hcom('unpause', 'all')).toContain('Unpaused');
    expect(await environment.readMessages(cycle[turn % size])).toHaveLength(1);
    expect(await sendUntilPaused()).toBe(10);
  },
);

test('a tool call between messages resets the chain depth, so loop_limit is not reached', async () => {
  const { environment, sendMessage } = await setUpAgents();
  await environment.hcom('config', 'loop_limit', '4');
  const coder = await launchFakeAgent(environment);
  await coder.submitPrompt();
  for (let iteration = 0; iteration < 6; iteration++) {
    await sendMessage('ann', `@${coder.name}`, '--', `fix ${iteration}`);
    expect((await coder.fireAfterTool()).context).toContain(`fix ${iteration}`);
    await coder.fireBeforeTool('Bash', { command: 'npm test' });
    await coder.run('send', '@ann', '--', 'fixed');
    expect(await environment.readMessages('ann')).toHaveLength(1);
  }
});
