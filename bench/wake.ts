// Latency from `hcom send` to the model request, on real Claude Code against the scripted model.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shlex';
import { preparePaths } from '../src/core/runtime/paths.ts';
import { RuntimeContext } from '../src/core/runtime/runtime-context.ts';
import { waitForCondition } from '../src/core/runtime/wait.ts';
import { findAgent } from '../src/store/agents.ts';
import { ScriptedModel } from '../test/real/model/model.ts';
import { claude } from '../test/real/support/claude.ts';
import { TestPane } from '../test/real/support/pane.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { getMedian, getShimPath, printReport, type ReportRow, withTestEnvironment } from './support/measure.ts';

type Trigger = (word: string) => unknown;

const runs = 11;
const idleDelayMs = 1200;
let serial = 0;

async function measure(environment: TestEnvironment): Promise<ReportRow[]> {
  const model = await new ScriptedModel([claude.dialect]).start();
  await claude.prepare(environment, model.url);
  await environment.enterTmux();
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  // A running shell starts each sender, so that the measurements exclude Node's slow fork.
  const shell = spawn('bash', { env: environment.env, stdio: ['pipe', 'ignore', 'inherit'] });
  environment.onClose(() => [model.close(), runtime.close(), shell.kill()]);

  const timeTrigger = async (trigger: Trigger, settle: () => Promise<unknown> = () => sleep(idleDelayMs)) => {
    const times = [];
    for (let run = 0; run <= runs; run++) {
      await settle();
      const word = `word${serial++}z`;
      const startedAt = performance.now();
      await trigger(word);
      times.push((await model.waitForRequest(word)).receivedAt - startedAt);
    }
    return getMedian(times.slice(1));
  };
  const launchClaude = async (...args: string[]) => {
    const { stdout } = await environment.runChecked(['claude', '--terminal', 'tmux', ...args], {
      env: { HCOM_LAUNCH_TIMEOUT: '60' },
    });
    const getAgentRecord = () => findAgent(runtime.store, /^Names: (\w+)/m.exec(stdout)[1]);
    const waitOptions = { timeoutMs: 30_000, signal: new AbortController().signal };
    return {
      pane: new TestPane(environment, getAgentRecord().pane.id),
      send: (word: string) =>
        shell.stdin.write(`${quote(getShimPath(environment))} send @${getAgentRecord().name} -- ${word} </dev/null\n`),
      waitForTurnEnd: () =>
        waitForCondition(runtime, () => getAgentRecord().status.value === 'listening' || undefined, waitOptions),
    };
  };

  const baselineMs = await timeWithoutHcom(environment, timeTrigger);
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: '/usr/bin/true', args: [] }] }] };
  const withEmptyHook = await timeWithoutHcom(environment, timeTrigger, '--settings', JSON.stringify({ hooks }));
  const defaultModeAgent = await launchClaude();
  const idle = await timeTrigger(defaultModeAgent.send);
  const afterTurn = await timeTrigger(defaultModeAgent.send, defaultModeAgent.waitForTurnEnd);
  const bypassModeAgent = await launchClaude('--dangerously-skip-permissions');
  const typed = await timeTrigger(bypassModeAgent.send);
  await sleep(idleDelayMs);
  await bypassModeAgent.pane.type('a draft');
  const withDraft = await timeTrigger(bypassModeAgent.send);

  const buildRow = (label: string, ms: number, limit?: number): ReportRow => ({
    label,
    measured: `${ms.toFixed(0)} ms`,
    ...(limit && { target: `≤ ${limit.toFixed(0)} ms`, isMet: ms <= limit }),
  });
  return [
    buildRow("Claude's own share: its socket, no hcom", baselineMs),
    buildRow('the same, with a prompt hook that does nothing', withEmptyHook),
    buildRow('idle', idle, baselineMs + 10),
    buildRow('straight after a turn', afterTurn, baselineMs + 10),
    buildRow('bypass mode, typed', typed, 1500),
    buildRow('bypass mode, beside a draft', withDraft, 1500),
  ];
}

async function timeWithoutHcom(
  environment: TestEnvironment,
  timeTrigger: (trigger: Trigger) => Promise<number>,
  ...args: string[]
) {
  const created = await environment.tmux('new-window', '-dP', '-F', '#{pane_id} #{pane_pid}', 'claude', ...args, '--');
  const [id, pid] = created.trim().split(' ');
  const pane = new TestPane(environment, id);
  await pane.waitForScreenText('for shortcuts');
  await sleep(idleDelayMs);
  const { messagingSocketPath } = JSON.parse(
    readFileSync(join(environment.home, `.claude/sessions/${pid}.json`), 'utf8'),
  );
  const latencyMs = await timeTrigger((content) =>
    connect(messagingSocketPath).end(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`),
  );
  await pane.tmux('kill-pane');
  return latencyMs;
}

printReport('From send to the model, real Claude Code', await withTestEnvironment(measure));
