// The daemon's latency and memory while it prints a very large mailbox, and while it expires very many deliveries.
import { readFileSync } from 'node:fs';
import { registerAgent } from '../src/core/lifecycle/join.ts';
import { enqueueMessage } from '../src/core/messaging/enqueue.ts';
import { hasExpiringMessages } from '../src/store/deliveries.ts';
import { formatTimestamp } from '../src/store/events.ts';
import { openRuntime } from '../test/support/runtime.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { waitUntil } from '../test/support/wait-until.ts';
import { measureConcurrentSends } from './support/concurrent-sends.ts';
import { printReport, type ReportRow, withTestEnvironment } from './support/measure.ts';

const maxMegabytes = 120;
const rows: ReportRow[] = [];

/** Stores `count` broadcasts among `agentCount` scripts, while no daemon runs. */
function storeBroadcasts(environment: TestEnvironment, agentCount: number, count: number, fields: object) {
  const { store } = openRuntime(environment);
  const names = Array.from({ length: agentCount }, (_, index) => `agent${index}`);
  store.write(() => {
    for (const name of names)
      registerAgent(store, { kind: 'joined', name, tool: 'adhoc', deliveryMode: 'pull', directory: '/' });
    for (let index = 0; index < count; index++) {
      const from = names[index % (agentCount - 1)];
      const addressing = { scope: 'broadcast', mentions: [], delivered_to: names.filter((name) => name !== from) };
      enqueueMessage(store, { from, sender_kind: 'instance', text: 'update', ...addressing, ...fields });
    }
  });
  return store;
}

async function measureJob(environment: TestEnvironment, label: string, job: () => Promise<unknown>) {
  const pid = await environment.getDaemonPid();
  rows.push(await measureConcurrentSends(environment, label, job));
  const megabytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  const [measured, target] = [`${megabytes.toFixed(0)} MB`, `< ${maxMegabytes} MB`];
  rows.push({ label: "  the hub's peak memory", measured, target, isMet: megabytes < maxMegabytes });
}

await withTestEnvironment(async (environment) => {
  storeBroadcasts(environment, 2, 150, { text: `${'x'.repeat(99)}\n`.repeat(10_000) });
  await measureJob(environment, 'inbox with 150 unread messages of 1 MB', async () => {
    const { stdout } = await environment.start(['sh', '-c', 'hcom inbox agent1 | wc -c']).done;
    if (Number(stdout) < 150e6) throw new Error(`inbox printed only ${stdout.trim()} bytes`);
  });
});

await withTestEnvironment(async (environment) => {
  const store = storeBroadcasts(environment, 300, 1201, { expires_at: formatTimestamp(Date.now()) });
  await measureJob(environment, 'expiring 359,000 deliveries', () =>
    waitUntil(() => !hasExpiringMessages(store), { timeout: 300_000, everyMs: 200 }),
  );
});
printReport('Backlogs', rows);
