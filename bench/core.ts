// The most frequent commands and hooks, relative to the baseline (see `createBaselineCommand`).
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { fillLog } from './support/fill-log.ts';
import {
  createBaselineCommand,
  getShimPath,
  printReport,
  type ReportRow,
  type TimedCommand,
  timeInterleaved,
  waitForIdleDaemon,
  withTestEnvironment,
} from './support/measure.ts';

const message = 'Please review src/stats.py: I changed how mean() treats an empty list.';

async function measure(environment: TestEnvironment, agents: number, events: number) {
  const agent = await launchFakeAgent(environment);
  const names = [agent.name];
  while (names.length < agents) names.push(await environment.join(`agent${names.length}`, '--tag', 'team'));
  fillLog(environment, names, events);
  await agent.submitPrompt();
  await waitForIdleDaemon(environment);

  const shim = getShimPath(environment);
  const buildHookCommand = (event: string, fields: object): TimedCommand => {
    const input = join(environment.root, `${event}.json`);
    writeFileSync(input, `${agent.buildPayload(event, fields)}\n`);
    return { argv: [shim, 'hook', 'claude'], input, env: agent.env };
  };
  const call = {
    tool_name: 'Bash',
    tool_input: { command: 'npm test', description: 'Run the tests' },
    tool_use_id: 'toolu_1',
  };
  const [baselineMs, unsyncedMs, bashMs, noopMs, listMs, eventsMs, beforeToolMs, afterToolMs] = timeInterleaved(
    environment,
    [
      createBaselineCommand(environment),
      createBaselineCommand(environment, 'OFF'),
      { argv: ['bash', '-c', ''] },
      { argv: [shim, '--version'] },
      { argv: [shim, 'list', '--json'] },
      { argv: [shim, 'events', '--last', '20'] },
      buildHookCommand('PreToolUse', call),
      buildHookCommand('PostToolBatch', { tool_calls: [{ ...call, tool_response: '12 passed\n'.repeat(20) }] }),
    ],
  );
  // Timed separately, because the messages that they send stay unread.
  const [sendBaselineMs, sendMs, broadcastMs] = timeInterleaved(environment, [
    createBaselineCommand(environment),
    { argv: [shim, 'send', '-b', `@${names[1]}`, '--', message] },
    { argv: [shim, 'send', '-b', '@team', '--', message] },
  ]);

  const buildRow = (label: string, time: number, referenceMs: number, limit?: number): ReportRow => ({
    label,
    measured: `${time.toFixed(2)} ms  ${(time / referenceMs).toFixed(2)} × baseline`,
    ...(limit && { target: `≤ ${limit} ×`, isMet: time / referenceMs <= limit }),
  });
  printReport(`${agents} agents, ${events.toLocaleString('en')} events`, [
    buildRow('baseline', baselineMs, baselineMs),
    buildRow('of that, waiting for the disk', baselineMs - unsyncedMs, baselineMs),
    buildRow('an empty bash', bashMs, baselineMs),
    buildRow('a command that does nothing', noopMs, baselineMs),
    buildRow('send', sendMs, sendBaselineMs, 1.1),
    buildRow('list --json', listMs, baselineMs, agents === 10 ? 1.05 : undefined),
    buildRow('events --last 20', eventsMs, baselineMs, 0.9),
    buildRow('hooks around one tool call', beforeToolMs + afterToolMs, baselineMs, 1.75),
    {
      label: `send to ${agents - 1}`,
      measured: `${(broadcastMs / sendMs).toFixed(2)} × a send to one`,
      target: '< 3 ×',
      isMet: broadcastMs / sendMs < 3,
    },
  ]);
}

/** Times another hcom executable, `peer`, on the commands that need no launched agent. */
async function measurePeer(environment: TestEnvironment, peer: string) {
  const names = [];
  while (names.length < 10)
    names.push(/\[hcom:(\w+)\]/.exec((await environment.start([peer, 'start']).done).stdout)?.[1]);
  const commands = [
    ['list', '--json'],
    ['events', '--last', '20'],
    ['send', '-b', `@${names[1]}`, '--', message],
  ];
  const [baselineMs, ...times] = timeInterleaved(environment, [
    createBaselineCommand(environment),
    ...commands.map((args) => ({ argv: [peer, ...args] })),
  ]);
  printReport(
    `${peer}, 10 agents`,
    times.map((time, index) => ({
      label: commands[index][0],
      measured: `${time.toFixed(2)} ms  ${(time / baselineMs).toFixed(2)} × baseline`,
    })),
  );
}

await withTestEnvironment((environment) => measure(environment, 10, 1000));
if (!process.argv.includes('--small')) await withTestEnvironment((environment) => measure(environment, 101, 1_000_000));
if (process.env.HCOM_PEER) await withTestEnvironment((environment) => measurePeer(environment, process.env.HCOM_PEER));
