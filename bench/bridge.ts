// File inboxes and workers: latency from an appended line to its delivery, and from a send to its line.
import { once } from 'node:events';
import { appendFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listenForMessages } from '../src/core/lifecycle/listen.ts';
import { sendMessage } from '../src/core/messaging/send.ts';
import { findAgent } from '../src/store/agents.ts';
import { formatInboxLine } from '../test/features/file-inboxes/inboxes.ts';
import { startInProcessAgent } from '../test/features/workers/in-process-agent.ts';
import { openRuntime } from '../test/support/runtime.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { waitUntil } from '../test/support/wait-until.ts';
import { measureConcurrentSends } from './support/concurrent-sends.ts';
import { fillLog } from './support/fill-log.ts';
import {
  getCpuMilliseconds,
  getMedian,
  getResidentMegabytes,
  getShimPath,
  printReport,
  timeProcess,
  waitForIdleDaemon,
  withTestEnvironment,
} from './support/measure.ts';

const runs = 100;
const backlogSize = 20_000;
const targetMs = 50;
const idleSeconds = 3;

async function measureLatency(operation: (run: number) => Promise<unknown>) {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    await sleep(10);
    const start = performance.now();
    await operation(run);
    times.push(performance.now() - start);
  }
  const p95 = times.toSorted((a, b) => a - b)[Math.floor(runs * 0.95)];
  return { measured: `${getMedian(times).toFixed(1)} ms, p95 ${p95.toFixed(1)} ms`, isMet: p95 < targetMs };
}

async function measure(environment: TestEnvironment, agents: number, events: number) {
  const otherNames = Array.from({ length: agents - 3 }, (_, index) => `agent${index}`);
  fillLog(environment, otherNames, events);
  await environment.getDaemonPid();
  for (const name of ['luna', ...otherNames]) await environment.join(name);
  await waitForIdleDaemon(environment);
  const { child } = await startInProcessAgent(environment, 'bridge', 'scribe');
  const runtime = openRuntime(environment);
  const luna = findAgent(runtime.store, 'luna');
  if (!luna || !child.pid) throw new Error('the agent luna or the bridge process did not start');
  const getInboxPath = (owner: string) => join(environment.project, `.agent-comms/${owner}-inbox.jsonl`);
  // Start with an existing inbox file for every agent.
  for (const name of otherNames) appendFileSync(getInboxPath(name), formatInboxLine(`to ${name}`));
  const reader = { pack: (unread) => ({ messages: [...unread], text: '' }), accept: async () => {} };
  let serial = 0;
  const appendAndReceive = async (id: string) => {
    const delivery = listenForMessages(runtime, luna, reader, {
      timeoutMs: 10_000,
      signal: new AbortController().signal,
    });
    appendFileSync(
      getInboxPath('luna'),
      formatInboxLine(id, { content: 'a few words '.repeat(1 + ((serial++ * 37) % 200)) }),
    );
    if (!(await delivery)) throw new Error(`${id} was not delivered`);
  };

  const appendLatency = await measureLatency((run) => appendAndReceive(`first ${run}`));
  const watcher = watch(getInboxPath('scribe'));
  const sendLatency = await measureLatency((run) =>
    Promise.all([
      once(watcher, 'change'),
      sendMessage(runtime, { from: 'bench', isRestricted: false }, { targets: ['scribe'], text: `${run}` }),
    ]),
  );
  watcher.close();
  const cpuMsBeforeIdle = getCpuMilliseconds(child.pid);
  await sleep(idleSeconds * 1000);
  const idleCpu = `${((getCpuMilliseconds(child.pid) - cpuMsBeforeIdle) / idleSeconds / 10).toFixed(2)}% of a core`;
  const memory = `${getResidentMegabytes(child.pid).toFixed(0)} MB`;

  const backlogRow = await measureConcurrentSends(environment, `${backlogSize} lines appended at once`, () => {
    appendFileSync(
      getInboxPath('luna'),
      Array.from({ length: backlogSize }, (_, index) => formatInboxLine(`old ${index}`)).join(''),
    );
    return waitUntil(async () => (await environment.findAgent('luna')).unread_count === backlogSize);
  });
  await listenForMessages(runtime, luna, reader, { timeoutMs: 0, signal: new AbortController().signal });
  const latencyAfterBacklog = await measureLatency((run) => appendAndReceive(`late ${run}`));

  await startInProcessAgent(environment, 'worker', 'echo', '--', 'cat');
  const workerReplyMs = timeProcess(
    environment,
    { argv: [getShimPath(environment), 'send', '@echo', '--wait', '10', '--', 'hi'] },
    runs,
  );

  const target = `< ${targetMs} ms`;
  printReport(`File inboxes and workers: ${agents} agents, ${events.toLocaleString('en')} events`, [
    { label: 'append to delivery', ...appendLatency, target },
    { label: `the same, behind ${backlogSize} lines`, ...latencyAfterBacklog, target },
    { label: 'send to the line in the inbox', ...sendLatency, target },
    backlogRow,
    { label: 'an idle bridge', measured: `${idleCpu}, ${memory}` },
    { label: 'send --wait to a worker that runs cat', measured: `${workerReplyMs.toFixed(1)} ms` },
  ]);
}

await withTestEnvironment((environment) => measure(environment, 10, 1000));
await withTestEnvironment((environment) => measure(environment, 100, 1_000_000));
