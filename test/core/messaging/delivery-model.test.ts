import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { joinAgent, registerAgent } from '../../../src/core/lifecycle/join.ts';
import { killAgents } from '../../../src/core/lifecycle/kill.ts';
import { markStopped } from '../../../src/core/lifecycle/stop.ts';
import { deliverMessages, leaseTimeoutMs } from '../../../src/core/messaging/deliver.ts';
import { expireMessages } from '../../../src/core/messaging/delivery-notices.ts';
import { listReceipts } from '../../../src/core/messaging/receipts.ts';
import { sendMessage } from '../../../src/core/messaging/send.ts';
import { resetLog } from '../../../src/features/archive/reset.ts';
import { createTestRuntime } from '../../support/runtime.ts';

interface ModelMessage {
  id: number;
  requestId: string;
  expiresAt: number;
  state: 'queued' | 'delivered' | 'expired';
  isOpenRequest: boolean;
  isAnswered?: boolean;
  hasPendingAnswer?: boolean;
}

interface ModelLease {
  messages: ModelMessage[];
  expiresAt: number;
  finish(isPrinted: boolean): Promise<unknown>;
}

const clock = { now: 1_800_000_000_000 };
let serialNumber = 0;

/** Applies each action both to hcom and to a model of one agent's mailbox. */
class MailboxModel {
  messages: ModelMessage[] = [];
  leases: ModelLease[] = [];
  isStopped = false;
  runtime;
  agent;
  /** The record of a run that has ended, as a slow hook or `listen` of that run still holds it. */
  endedRun;

  constructor(runtime) {
    this.runtime = runtime;
    this.agent = this.#register(`reader${serialNumber++}`);
  }

  async send({ ttlMs }) {
    const requestId = `request${serialNumber++}`;
    if (this.isStopped) return expect(this.#sendRequest(requestId, ttlMs)).rejects.toThrow('Nothing was sent');
    const { id } = await this.#sendRequest(requestId, ttlMs);
    const expiresAt = clock.now + (ttlMs ?? Infinity);
    this.messages.push({ id, requestId, expiresAt, state: 'queued', isOpenRequest: true });
  }

  async repeatSend() {
    const last = this.messages.at(-1);
    if (last) expect((await this.#sendRequest(last.requestId)).id).toBe(last.id);
  }

  read({ maxCount }) {
    const unread = this.messages.filter(({ state, expiresAt }) => state === 'queued' && expiresAt > clock.now);
    this.#expectRead(this.agent, maxCount, this.isStopped || this.#listActiveLeases().length > 0 ? [] : unread);
  }

  readAsEndedRun({ maxCount }) {
    if (this.endedRun) this.#expectRead(this.endedRun, maxCount, []);
  }

  async completeLease() {
    const lease = this.leases.shift();
    await lease?.finish(true);
    for (const message of lease?.messages ?? []) {
      message.state = 'delivered';
      message.isAnswered ||= message.hasPendingAnswer;
    }
  }

  async breakLease() {
    await this.leases.shift()?.finish(false);
  }

  async replyById() {
    const request = this.messages.find(
      (message) => !message.isAnswered && (message.state === 'delivered' || this.#isLeased(message)),
    );
    if (!request || this.isStopped) return;
    await this.#sendAsAgent({ targets: [], replyTo: `${request.id}` });
    request.isAnswered = true;
  }

  async replyWithoutId() {
    const openRequests = this.messages.filter(({ isOpenRequest, isAnswered }) => isOpenRequest && !isAnswered);
    if (openRequests.length === 0 || this.isStopped) return;
    await this.#sendAsAgent({ targets: ['ci'] });
    for (const message of openRequests) {
      if (message.state === 'delivered') message.isAnswered = true;
      else if (this.#isLeased(message)) message.hasPendingAnswer = true;
    }
  }

  advanceOneSecond() {
    clock.now += 1000;
  }

  advancePastLeaseTimeout() {
    clock.now += leaseTimeoutMs;
  }

  expire() {
    expireMessages(this.runtime.store);
    for (const message of this.messages) {
      if (message.state !== 'queued' || message.expiresAt > clock.now || this.#isLeased(message)) continue;
      Object.assign(message, { state: 'expired', isOpenRequest: false, hasPendingAnswer: false });
    }
  }

  rename() {
    if (this.isStopped) return;
    const caller = { agent: this.agent, host: this.agent };
    this.agent = joinAgent(this.runtime, caller, { env: {}, cwd: '/' }, { as: `reader${serialNumber++}` });
  }

  stop() {
    markStopped(this.runtime.store, this.agent, { by: 'user', reason: 'stopped' });
    this.#endRun();
  }

  async kill() {
    await killAgents(this.runtime, [this.agent], 'user');
    this.#endRun();
  }

  stopEndedRun() {
    if (this.endedRun) markStopped(this.runtime.store, this.endedRun, { by: 'hcom', reason: 'closed' });
  }

  resume() {
    if (this.isStopped) this.agent = this.#register(this.agent.name);
    this.isStopped = false;
  }

  async reset() {
    await resetLog(this.runtime, 'user');
    for (const lease of this.leases) lease.expiresAt = 0;
    this.messages = [];
    this.#endRun();
  }

  assertReceipts() {
    const expected = this.messages.map(({ state, expiresAt, isAnswered }) => {
      if (isAnswered) return 'answered';
      if (state !== 'queued') return state;
      return expiresAt <= clock.now ? 'expired' : this.isStopped ? 'held' : 'queued';
    });
    const receipts = this.messages.flatMap(({ id }) => listReceipts(this.runtime.store, id));
    expect(receipts.map(({ state }) => state)).toEqual(expected);
    for (const { recipient } of receipts) expect(recipient).toBe(this.agent.name);
  }

  #register(name: string) {
    return registerAgent(this.runtime.store, {
      kind: 'joined',
      name,
      tool: 'adhoc',
      deliveryMode: 'pull',
      directory: '/',
    });
  }

  #endRun() {
    this.isStopped = true;
    this.endedRun = this.agent;
  }

  #sendRequest(requestId: string, ttlMs?: number) {
    return sendMessage(
      this.runtime,
      { from: 'ci' },
      { text: 'x', targets: [this.agent.name], intent: 'request', ttlMs },
      requestId,
    );
  }

  #sendAsAgent(addressing) {
    return sendMessage(this.runtime, { from: this.agent.name, agent: this.agent }, { text: 'y', ...addressing });
  }

  #listActiveLeases() {
    return this.leases.filter(({ expiresAt }) => expiresAt > clock.now);
  }

  #isLeased(message: ModelMessage) {
    return this.#listActiveLeases().some(({ messages }) => messages.includes(message));
  }

  /** Starts a reader that stays open until its lease is completed or broken. */
  #expectRead(agent, maxCount: number, available: ModelMessage[]) {
    const expected = available.slice(0, maxCount);
    let receivedIds: number[] = [];
    let settle: (isPrinted: boolean) => void;
    const pendingDelivery = deliverMessages(this.runtime.store, agent, {
      pack: (unread) => ({ messages: [...unread].slice(0, maxCount), text: '' }),
      accept: ({ messages }) =>
        new Promise((resolve, reject) => {
          receivedIds = messages.map(({ id }) => id);
          settle = (isPrinted) => (isPrinted ? resolve() : reject(new Error('broken pipe')));
        }),
    });
    expect(receivedIds).toEqual(expected.map(({ id }) => id));
    if (expected.length === 0) return;
    for (const message of expected) message.hasPendingAnswer = false;
    const finish = (isPrinted: boolean) => {
      settle(isPrinted);
      return isPrinted ? pendingDelivery : expect(pendingDelivery).rejects.toThrow('broken pipe');
    };
    this.leases.push({ messages: expected, expiresAt: clock.now + leaseTimeoutMs, finish });
  }
}

const actionWeights = {
  send: 24,
  read: 24,
  completeLease: 12,
  breakLease: 6,
  replyWithoutId: 8,
  replyById: 4,
  resume: 12,
  rename: 6,
  advanceOneSecond: 6,
  expire: 4,
  repeatSend: 2,
  readAsEndedRun: 3,
  stopEndedRun: 2,
  advancePastLeaseTimeout: 2,
  stop: 2,
  kill: 2,
  reset: 1,
};

const step = fc.record({
  action: fc.oneof(
    ...Object.entries(actionWeights).map(([action, weight]) => ({ weight, arbitrary: fc.constant(action) })),
  ),
  ttlMs: fc.constantFrom(undefined, undefined, 500, 5500),
  maxCount: fc.integer({ min: 1, max: 3 }),
});

test('deliveries and receipts follow the model through leases, answers, renames, kills, resumes and resets', async () => {
  const { runtime } = createTestRuntime();
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => clock.now);
  onTestFinished(() => spy.mockRestore());

  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 60, size: 'max' }), async (steps) => {
    const model = new MailboxModel(runtime);
    try {
      for (const { action, ...parameters } of steps) {
        await model[action](parameters);
        model.assertReceipts();
      }
    } finally {
      while (model.leases.length > 0) await model.breakLease();
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 200 });
});
