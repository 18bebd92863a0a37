import { expect, test } from 'vitest';
import { createBulkReader } from '../../../src/core/lifecycle/listen.ts';
import { deliverMessages } from '../../../src/core/messaging/deliver.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { openRuntime } from '../../support/runtime.ts';
import { createTestEnvironment, parseJsonLines, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Leases the agent's unread messages in this process. The returned function completes or breaks the lease. */
function openLease(environment: TestEnvironment, name: string) {
  const { store } = openRuntime(environment);
  let settle: (isPrinted: boolean) => void;
  const accept = () =>
    new Promise<void>((resolve, reject) => {
      settle = (isPrinted) => (isPrinted ? resolve() : reject(new Error('broken pipe')));
    });
  const pendingDelivery = deliverMessages(store, findAgent(store, name), createBulkReader(String, accept));
  return (isPrinted: boolean) => {
    settle(isPrinted);
    return isPrinted ? pendingDelivery : expect(pendingDelivery).rejects.toThrow('broken pipe');
  };
}

async function createAgents() {
  const environment = createTestEnvironment();
  await environment.join('requester');
  await environment.join('reader');
  const sendRequest = async (text: string) =>
    JSON.parse(
      await environment.hcom('send', '@reader', '--name', 'requester', '--intent', 'request', '--json', '--', text),
    ).id;
  const getReceiptState = async (id: number) =>
    JSON.parse(await environment.hcom('receipts', `${id}`, '--json'))[0].state;
  const reply = () => environment.hcom('send', '@requester', '--name', 'reader', '--quiet', '--', 'the answer');
  return { environment, sendRequest, getReceiptState, reply };
}

test.for([
  { isPrinted: true, expected: 'answered' },
  { isPrinted: false, expected: 'queued' },
])(
  'an answer during a lease counts only for a listed request that is then printed: %o',
  async ({ isPrinted, expected }) => {
    const { environment, sendRequest, getReceiptState, reply } = await createAgents();
    const leasedId = await sendRequest('first');
    const finishLease = openLease(environment, 'reader');
    const unreadId = await sendRequest('second');
    await reply();
    expect([await getReceiptState(leasedId), await getReceiptState(unreadId)]).toEqual(['queued', 'queued']);
    await finishLease(isPrinted);
    expect([await getReceiptState(leasedId), await getReceiptState(unreadId)]).toEqual([expected, 'queued']);
  },
);

test('listen reports that another reader has leased the mailbox', async () => {
  const { environment, sendRequest } = await createAgents();
  await sendRequest('first');
  const finishLease = openLease(environment, 'reader');
  const { code, stdout, stderr } = await environment.run(['listen', '0', '--name', 'reader']);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toContain('another reader');
  await finishLease(true);
});

test.for([true, false])(
  'a reply is printed by one of listen and send --wait (listen prints it: %s)',
  async (isPrinted) => {
    const { environment, reply } = await createAgents();
    await environment.join('slow');
    const pendingSend = environment.run([
      'send',
      '@reader',
      '@slow',
      '--name',
      'requester',
      '--wait',
      '60',
      '--json',
      '--',
      'question',
    ]);
    await environment.hcom('listen', '60', '--name', 'reader');
    await environment.hcom('listen', '60', '--name', 'slow');
    await reply();
    const finishLease = openLease(environment, 'requester');
    await environment.hcom('send', '@requester', '--name', 'slow', '--', 'the slow answer');
    await finishLease(isPrinted);

    const { code, stdout, stderr } = await pendingSend;
    expect(code).toBe(0);
    expect(parseJsonLines(stdout).map(({ text }) => text)).toEqual(
      isPrinted ? ['the slow answer'] : ['the answer', 'the slow answer'],
    );
    expect(/Reply #\d+ went to another reader/.test(stderr)).toBe(isPrinted);
    await waitUntil(async () => (await environment.findAgent('requester')).unread_count === 0);
    expect(await environment.readMessages('requester')).toEqual([]);
  },
);

test('an agent stays listening until the last of its listen commands ends', async () => {
  const { environment } = await createAgents();
  const { store } = openRuntime(environment);
  const countListeners = () => findAgent(store, 'reader').listeners?.length;
  const listens = [1, 2].map(() => environment.start(['hcom', 'listen', '600', '--name', 'reader']));
  await waitUntil(() => countListeners() === 2);
  listens[0].child.kill();
  await waitUntil(() => countListeners() === 1);
  expect((await environment.findAgent('reader')).status).toBe('listening');
  listens[1].child.kill();
  await waitUntil(async () => (await environment.findAgent('reader')).status === 'inactive');
});
