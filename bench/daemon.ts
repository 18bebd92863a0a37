// The daemon's throughput, idle CPU time, memory and recovery time.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import { getAddressPath, readAddress, sendDaemonRequest } from '../test/support/shim-client.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { waitUntil } from '../test/support/wait-until.ts';
import {
  getCpuMilliseconds,
  getResidentMegabytes,
  printReport,
  type ReportRow,
  withTestEnvironment,
} from './support/measure.ts';

const rows: ReportRow[] = [];
const addLimitRow = (label: string, value: number, unit: string, limit: number) =>
  rows.push({ label, measured: `${value.toFixed(2)} ${unit}`, target: `< ${limit} ${unit}`, isMet: value < limit });

async function measureThroughput(environment: TestEnvironment) {
  const address = readAddress(environment);
  const total = 10_000;
  let sent = 0;
  const startedAt = performance.now();
  const runSender = async () => {
    while (sent++ < total) {
      if ((await sendDaemonRequest(address, ['send', '-b', '@sink', '--', `message ${sent}`])) !== 0)
        throw new Error('a send failed');
    }
  };
  await Promise.all(Array.from({ length: 50 }, runSender));
  const rate = total / ((performance.now() - startedAt) / 1000);
  rows.push({
    label: 'durable sends, 50 senders',
    measured: `${rate.toFixed(0)} a second`,
    target: '≥ 2000',
    isMet: rate >= 2000,
  });
}

async function measureRecovery(environment: TestEnvironment, signal: string, limit: number) {
  const oldPid = await environment.getDaemonPid();
  const startedAt = performance.now();
  process.kill(oldPid, signal);
  await waitUntil(() => existsSync(getAddressPath(environment)) && readAddress(environment).pid !== oldPid);
  addLimitRow(`a new hub after ${signal}`, (performance.now() - startedAt) / 1000, 's', limit);
}

await withTestEnvironment(async (environment) => {
  const { context } = await (await launchFakeAgent(environment, { hasPrompt: true })).fireHook('SessionStart', {
    source: 'clear',
  });
  // These models have no public tokenizer. Estimate one token per symbol, and one per 7 letters of a word.
  const tokens = context.match(/[a-z]{1,7}|\S/gi).length;
  rows.push({
    label: 'instructions',
    measured: `${context.length} characters, about ${tokens} tokens`,
    target: '≤ 350',
    isMet: tokens <= 350,
  });

  const launchAgents = (count: number, env: object) => environment.run([`${count}`, 'claude', '--headless'], { env });
  await launchAgents(19, { FAKE_AGENT_PROMPT: '1', HCOM_LAUNCH_TIMEOUT: '60' });
  const daemonPid = await environment.getDaemonPid();
  await sleep(5000);
  const before = getCpuMilliseconds(daemonPid);
  await sleep(20_000);
  addLimitRow(
    'idle with 20 agents, tmux calls included',
    (getCpuMilliseconds(daemonPid) - before) / 200,
    '% of a core',
    0.5,
  );

  await launchAgents(80, { HCOM_LAUNCH_TIMEOUT: '5' });
  for (let round = 0; round < 200; round++) await Promise.all([environment.listAgents(), environment.hcom('events')]);
  await environment.hcom('send', '@all', '--', 'hello');
  await environment.hcom('term');
  addLimitRow('memory with 100 agents', getResidentMegabytes(daemonPid), 'MB', 80);
});

await withTestEnvironment(async (environment) => {
  await environment.join('sink');
  await environment.getDaemonPid();
  await measureThroughput(environment);
  await measureRecovery(environment, 'SIGKILL', 3);
  await measureRecovery(environment, 'SIGSTOP', 15);
});
printReport('The hub', rows);
