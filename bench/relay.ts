// The relay through Mosquitto on loopback: with 2 devices, with 20, and with 20 of which one has a large log.

import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { registerAgent } from '../src/core/lifecycle/join.ts';
import { sendMessage } from '../src/core/messaging/send.ts';
import { preparePaths } from '../src/core/runtime/paths.ts';
import { RuntimeContext } from '../src/core/runtime/runtime-context.ts';
import { waitForCondition } from '../src/core/runtime/wait.ts';
import { decodeToken } from '../src/features/relay/invitation.ts';
import { requireMembership, resolveDeviceIdentity, saveMembership } from '../src/features/relay/membership.ts';
import { findAgent, listLiveAgents } from '../src/store/agents.ts';
import { findLocalMessageId } from '../src/store/relay-messages.ts';
import { RelayNetwork, type TestDevice } from '../test/features/relay/relay-network.ts';
import { patchAgent } from '../test/support/runtime.ts';
import { fillLog } from './support/fill-log.ts';
import { getMedian, getResidentMegabytes, printReport, type ReportRow, waitForIdleDaemon } from './support/measure.ts';

type BenchDevice = { device: TestDevice; runtime: RuntimeContext; agents: string[] };
type PacketRecorder = Awaited<ReturnType<RelayNetwork['connectObserver']>>;

const deviceCount = 20;
const burstSize = 2000;
const attachmentMebibytes = 8;
/** Every device broadcasts one heartbeat per interval. */
const heartbeatIntervalMs = 15_000;
const maxHeartbeatBytes = 170;

const fixture = new RelayNetwork();
const benchDevices: BenchDevice[] = [];
try {
  await fixture.startBroker();
  const recorder = await fixture.connectObserver();
  const [first] = await fixture.connect(['D0']);
  const local = populateDevice(first);
  const remote = await addDevice('D1');
  fillLog(first, local.agents, 1000);
  await waitUntilAllAgentsKnown();
  const twoDevices = await measureRelay(local, remote, recorder);

  const joinMs = await measureMs(async () => {
    await Promise.all(Array.from({ length: deviceCount - 2 }, (_, index) => addDevice(`D${index + 2}`)));
    await waitUntilAllAgentsKnown();
  });
  const twentyDevices = await measureRelay(local, remote, recorder);

  await first.hcom('hub', 'stop');
  addAgents(local, 90);
  fillLog(first, local.agents, 1_000_000);
  const reconnectMs = await measureMs(() => first.getDaemonPid().then(waitUntilAllAgentsKnown));
  recorder.packets.length = 0;
  await sleep(heartbeatIntervalMs * 1.1);
  const [longLogSizes, shortLogSizes] = [local, remote].map((benchDevice) =>
    listSentPackets(benchDevice, recorder).map(({ payload }) => payload.length),
  );
  await waitForIdleDaemon(first);
  const largeDevice = await measureRelay(local, remote, recorder);

  const buildRow = (
    label: string,
    key: keyof typeof twoDevices,
    unit: string,
    target?: string,
    predicate?: (value: number) => boolean,
  ): ReportRow => {
    const values = [twoDevices[key], twentyDevices[key], largeDevice[key]];
    const measured = `${values.map((value) => value.toFixed(value < 100 ? 1 : 0)).join(' → ')} ${unit}`;
    return { label, measured, target, isMet: predicate && values.every(predicate) };
  };
  printReport(`2 devices of 10 agents and 1,000 events → ${deviceCount} devices → D0 with 100 agents and 1,000,000`, [
    buildRow('send from D0 to the far store', 'outward', 'ms', '< 10 ms', (ms) => ms < 10),
    buildRow("send to D0's store", 'inward', 'ms', '< 10 ms', (ms) => ms < 10),
    buildRow('messages a second', 'rate', '', '≥ 1000', (rate) => rate >= 1000),
    buildRow(
      'traffic for a message',
      'bytes',
      'bytes',
      'no growth',
      (bytes) => bytes > 0 && bytes < twoDevices.bytes * 1.1,
    ),
    buildRow(`an attachment of ${attachmentMebibytes} MiB`, 'attachment', 'ms'),
    buildRow('a change of status on D0, until it shows elsewhere', 'statusUpdateMs', 'ms'),
    buildRow('events --device D0', 'command', 'ms'),
    buildRow("memory of D0's hub", 'memory', 'MB', '≤ 80 MB', (megabytes) => megabytes <= 80),
    {
      label: "an idle device's packets in a little over 15 s, short → long log",
      measured: `${shortLogSizes.join(' + ')} → ${longLogSizes.join(' + ')} bytes`,
      target: 'no growth',
      isMet: [1, 2].includes(longLogSizes.length) && Math.max(...longLogSizes) < shortLogSizes[0] * 1.1,
    },
    { label: `starting ${deviceCount} devices, until all know all`, measured: `${(joinMs / 1000).toFixed(1)} s` },
    { label: 'the large D0 coming back, until all have caught up', measured: `${(reconnectMs / 1000).toFixed(1)} s` },
  ]);
} finally {
  for (const { runtime } of benchDevices) runtime.close();
  await fixture.close();
}

async function measureRelay(local: BenchDevice, remote: BenchDevice, recorder: PacketRecorder) {
  recorder.packets.length = 0;
  const outward = await measureMedianMs(100, (run) =>
    sendTestMessage(local, remote, run).then((id) => waitUntilStored(local, remote, id)),
  );
  // Counts received bytes: a broadcast other than a heartbeat counts once per receiving device.
  const bytes = recorder.packets.reduce((sum, { topic, payload }) => {
    if (!topic.includes('/all/')) return sum + payload.length;
    return sum + (payload.length > maxHeartbeatBytes ? payload.length * (benchDevices.length - 1) : 0);
  }, 0);
  const inward = await measureMedianMs(100, (run) =>
    sendTestMessage(remote, local, run).then((id) => waitUntilStored(remote, local, id)),
  );
  const burstMs = await measureMs(async () => {
    let ids: number[] = [];
    for (let run = 0; run < burstSize; run += 20) {
      ids = await Promise.all(Array.from({ length: 20 }, (_, index) => sendTestMessage(local, remote, run + index)));
    }
    await waitUntilStored(local, remote, Math.max(...ids));
  });
  const statusUpdateMs = await measureMedianMs(5, (run) => {
    const status = { value: 'active', context: `tool:${benchDevices.length}-${local.agents.length}-${run}` } as const;
    patchAgent(local.runtime.store, 'a1', { status });
    return waitForStore(remote, () => findAgent(remote.runtime.store, 'a1:D0').status.context === status.context);
  });
  const command = await measureMedianMs(10, (run) =>
    remote.device.hcom('events', '--device', 'D0', '--agent', `a${run}`),
  );
  const memory = getResidentMegabytes(await local.device.getDaemonPid());
  writeFileSync(join(local.device.project, 'dump.bin'), randomBytes(attachmentMebibytes * 2 ** 20));
  const sendAttachment = () => local.device.send('@a0:D1', '--attach', 'dump.bin', '--', 'the dump');
  const attachment = await measureMs(async () => waitUntilStored(local, remote, await sendAttachment()));
  return {
    outward,
    inward,
    rate: burstSize / (burstMs / 1000),
    bytes: bytes / 100,
    statusUpdateMs,
    command,
    memory,
    attachment,
  };
}

async function sendTestMessage(from: BenchDevice, to: BenchDevice, run: number) {
  const text = `note ${run}: ${'the parser is done. '.repeat(1 + (run % 20))}`;
  const targets = [`${to.agents[run % to.agents.length]}:${to.device.name}`];
  return (await sendMessage(from.runtime, { from: 'bigboss', isRestricted: false }, { text, targets })).id;
}

function waitUntilStored(from: BenchDevice, to: BenchDevice, id: number) {
  return waitForStore(to, () => findLocalMessageId(to.runtime.store, from.device.name, id) !== undefined);
}

function populateDevice(device: TestDevice) {
  const benchDevice = { device, runtime: new RuntimeContext(preparePaths(device.env, device.project)), agents: [] };
  addAgents(benchDevice, 10);
  benchDevices.push(benchDevice);
  return benchDevice;
}

function addAgents({ device, runtime, agents }: BenchDevice, count: number) {
  for (let index = 0; index < count; index++) {
    const name = `a${agents.length}`;
    agents.push(
      registerAgent(runtime.store, {
        kind: 'joined',
        name,
        tool: 'adhoc',
        deliveryMode: 'pull',
        directory: device.project,
      }).name,
    );
  }
}

async function addDevice(name: string) {
  const benchDevice = populateDevice(fixture.createDevice(name));
  const device = resolveDeviceIdentity(undefined, name);
  saveMembership(benchDevice.runtime, { ...decodeToken(fixture.token), device, isEnabled: true, allowsControl: false });
  await benchDevice.device.hcom('hub', 'start');
  return benchDevice;
}

async function waitUntilAllAgentsKnown() {
  const total = benchDevices.flatMap(({ agents }) => agents).length;
  const listReachableAgents = ({ runtime }: BenchDevice) =>
    listLiveAgents(runtime.store).filter(({ device }) => device?.isReachable ?? true);
  for (const benchDevice of benchDevices)
    await waitForStore(benchDevice, () => listReachableAgents(benchDevice).length === total);
}

async function waitForStore({ runtime }: BenchDevice, predicate: () => boolean) {
  const waitOptions = { timeoutMs: 60_000, signal: new AbortController().signal };
  if (!(await waitForCondition(runtime, () => predicate() || undefined, waitOptions)))
    throw new Error(`Timed out after ${waitOptions.timeoutMs} ms waiting for: ${predicate}`);
}

function listSentPackets({ runtime }: BenchDevice, { packets }: PacketRecorder) {
  const { id } = requireMembership(runtime.paths).device;
  return packets.filter(({ topic }) => topic.endsWith(id));
}

async function measureMs(operation: () => unknown) {
  const startedAt = performance.now();
  await operation();
  return performance.now() - startedAt;
}

async function measureMedianMs(runs: number, operation: (run: number) => unknown) {
  const times: number[] = [];
  while (times.length < runs) times.push(await measureMs(() => operation(times.length)));
  return getMedian(times);
}
