// Latency of the tmux plugin and the dashboard in a real terminal, from a key press to the redraw.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { AttachedTmuxClient } from '../test/tmux-plugin/attached-client.ts';
import { fillLog } from './support/fill-log.ts';
import {
  getCpuMilliseconds,
  getMedian,
  getResidentMegabytes,
  printReport,
  type ReportRow,
  waitForIdleDaemon,
  withTestEnvironment,
} from './support/measure.ts';

/** One full period of the dashboard's refresh timer. */
const idleSeconds = 5;
const size = { width: 200, height: 50 };

function buildLatencyRow(label: string, times: number[], limit?: number): ReportRow {
  const time = getMedian(times);
  return { label, measured: `${time.toFixed(0)} ms`, ...(limit && { target: `< ${limit} ms`, isMet: time < limit }) };
}

/** Uses a tmux control client, which reports output as it is drawn and sends keys without starting a process. */
function createDrawTimer(environment: TestEnvironment, tmuxClient: AttachedTmuxClient) {
  const client = spawn('tmux', ['-u', '-S', tmuxClient.socket, '-C', 'attach'], {
    env: { PATH: environment.env.PATH },
  });
  environment.onClose(() => client.kill());
  let onOutput = (_: string) => {};
  createInterface(client.stdout).on('line', (line) => line.startsWith('%output') && onOutput(line));
  /** Returns the milliseconds from sending the keys, or from the end of `trigger()`, until `pattern` is drawn. */
  return async (trigger: string | (() => Promise<unknown>), pattern: RegExp) => {
    let output = '';
    const drawnAt = new Promise<number>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${pattern} was never drawn:\n${output}`)), 20_000);
      onOutput = (line) => {
        output += line.replace(/^%output %\d+ /, '');
        if (!pattern.test(output)) return;
        clearTimeout(timer);
        resolve(performance.now());
      };
    });
    if (typeof trigger !== 'string') await trigger();
    const start = performance.now();
    if (typeof trigger === 'string') client.stdin.write(`send-keys ${trigger}\n`);
    const time = (await drawnAt) - start;
    await sleep(60);
    return Math.max(0, time);
  };
}

async function collectSamples(runs: number, measure: (run: number) => Promise<number>) {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push(await measure(run));
  return times;
}

/** Creates 3 agents with full screens and the rest without panes. Some have an open request to the user. */
async function populateAgents(environment: TestEnvironment, agents: number, events: number) {
  const screen =
    'for i in $(seq 60); do printf "\\033[3%dm%s\\033[m %s\\n" $((i % 7 + 1)) "line $i" "$(seq -s " " 25)"; done';
  const names = Array.from({ length: agents }, (_, index) => `agent${index}`);
  for (const name of names.slice(0, 3)) {
    const program = ['bash', '-c', `${screen}; exec cat`];
    await environment.hcom('start', '--as', name, '--tag', 'a', '--headless', '--', ...program);
  }
  for (const [index, name] of names.slice(3).entries()) await environment.join(name, '--tag', `team${index % 8}`);
  fillLog(environment, names, events);
  for (const [index, name] of names.slice(3).entries()) {
    const text = ['may I merge?', '日本語の長い報告。'.repeat(150), 'größer als 🎉 '.repeat(20)][index % 3];
    await environment.hcom(
      'send',
      '@bigboss',
      '--name',
      name,
      '--intent',
      index % 10 ? 'inform' : 'request',
      '--',
      text,
    );
  }
  await waitForIdleDaemon(environment);
}

async function measurePlugin(environment: TestEnvironment, agents: number): Promise<ReportRow[]> {
  writeFileSync(join(environment.bin, 'atomcode'), '#!/bin/sh\necho started; exec cat', { mode: 0o755 });
  const tmuxClient = await AttachedTmuxClient.startWithPlugin(environment, {
    settings: 'set -g @hcom-default-tool atomcode',
    ...size,
  });
  const timeUntilDrawn = createDrawTimer(environment, tmuxClient);
  const openTimes = await collectSamples(5, async () => {
    const time = await timeUntilDrawn('C-b a', /started/);
    await sleep(400);
    await environment.hcom('kill', (await environment.listAgents()).find(({ tool }) => tool === 'atomcode').base_name);
    await sleep(200);
    return time;
  });
  const agent = await launchFakeAgent(environment);
  await sleep(500);
  const statusTimes = await collectSamples(10, (run) =>
    run % 2 === 0
      ? timeUntilDrawn(() => agent.submitPrompt(), /1 working/)
      : timeUntilDrawn(() => agent.endTurn(), new RegExp(`${agents + 1} idle`)),
  );
  return [
    buildLatencyRow("the plugin's key to a running pane", openTimes, 150),
    buildLatencyRow('a change to the status line', statusTimes, 100),
  ];
}

async function measureDashboard(environment: TestEnvironment, agents: number): Promise<ReportRow[]> {
  const tmuxClient = await AttachedTmuxClient.start(environment, ['bash', '--norc'], size);
  const timeUntilDrawn = createDrawTimer(environment, tmuxClient);
  const startTimes = await collectSamples(5, async (run) => {
    if (run > 0) await timeUntilDrawn('q', /1049l/);
    await sleep(200);
    return timeUntilDrawn('hcom Enter', /keys/);
  });
  const moveTimes = await collectSamples(20, (run) =>
    timeUntilDrawn(run % 2 === 0 ? 'j' : 'k', new RegExp(`/${agents}`)),
  );
  const tabTimes = await collectSamples(12, () => timeUntilDrawn('Tab', /Activity/));
  await timeUntilDrawn('Tab', /Activity/);
  const scrollTimes = await collectSamples(10, () => timeUntilDrawn('[', /┃/));
  const timeSearch = async (text: string) => {
    await timeUntilDrawn(`/ ${text}`, /Search all/);
    return timeUntilDrawn('Enter', /reply/);
  };
  const hitTimes = await collectSamples(5, (run) => timeSearch(['parser', 'merge', 'größer', 'schema', 'lint'][run]));
  const missTimes = await collectSamples(3, (run) => timeSearch(`absent${run}`));
  const arrivalTimes = await collectSamples(5, (run) =>
    timeUntilDrawn(() => environment.hcom('send', '@agent4', '--', `absent2 no${run}`), new RegExp(`no${run}`)),
  );
  await timeUntilDrawn('Escape', /Activity/);
  await timeUntilDrawn('BTab', /Activity/);
  while (!(await tmuxClient.captureScreen()).includes('line 60')) await timeUntilDrawn('j', /Agents/);

  // Wait for the polling of an unchanged screen to back off.
  await sleep(4000);
  const getChildPid = async (pid: string) => (await environment.start(['pgrep', '-P', pid]).done).stdout.trim();
  const pid = Number(await getChildPid(await getChildPid(await tmuxClient.expandFormat('#{pane_pid}'))));
  const before = getCpuMilliseconds(pid);
  await sleep(idleSeconds * 1000);
  const cpuPercent = (getCpuMilliseconds(pid) - before) / (idleSeconds * 10);
  const memory = getResidentMegabytes(pid);
  await timeUntilDrawn('q', /1049l/);
  return [
    buildLatencyRow('first frame', startTimes, 400),
    buildLatencyRow('key to redraw: next agent', moveTimes, 30),
    buildLatencyRow('key to redraw: next tab', tabTimes, 30),
    buildLatencyRow('key to redraw: scroll the messages', scrollTimes, 30),
    buildLatencyRow('a search for a word that is there', hitTimes),
    buildLatencyRow('a search of the whole log, in vain', missTimes),
    buildLatencyRow('new mail to the screen, during that search', arrivalTimes),
    {
      label: 'idle, showing a screen',
      measured: `${cpuPercent.toFixed(2)}% of a core`,
      target: '< 1%',
      isMet: cpuPercent < 1,
    },
    { label: 'memory', measured: `${memory.toFixed(0)} MB` },
  ];
}

async function measure(environment: TestEnvironment, agents: number, events: number) {
  await populateAgents(environment, agents, events);
  const rows = [...(await measureDashboard(environment, agents)), ...(await measurePlugin(environment, agents))];
  printReport(`At ${size.width}×${size.height}, with ${agents} agents and ${events.toLocaleString('en')} events`, rows);
}

await withTestEnvironment((environment) => measure(environment, 10, 1000));
await withTestEnvironment((environment) => measure(environment, 100, 1_000_000));
