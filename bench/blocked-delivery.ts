// Delivery latency after a blocker clears, on real Claude Code and Codex against the scripted model.
import { setTimeout as sleep } from 'node:timers/promises';
import { startAgentUnderTest } from '../test/real/contract/agent-under-test.ts';
import { ScriptedModel } from '../test/real/model/model.ts';
import {
  createPause,
  createScript,
  failWithStatus,
  runShell,
  runShellWithApproval,
} from '../test/real/model/script.ts';
import { claude } from '../test/real/support/claude.ts';
import { closePanes } from '../test/real/support/close-panes.ts';
import { codex } from '../test/real/support/codex.ts';
import type { RealCli } from '../test/real/support/real-cli.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { printReport, type ReportRow, withTestEnvironment } from './support/measure.ts';

const runs = 3;
let serial = 0;

async function measure(environment: TestEnvironment, cli: RealCli): Promise<ReportRow[]> {
  const model = await new ScriptedModel([cli.dialect]).start();
  await cli.prepare(environment, model.url);
  await environment.enterTmux();
  environment.onClose(() => Promise.all([model.close(), closePanes(environment)]));
  const agent = await startAgentUnderTest(environment, '1', cli.name);

  const startPausedTurn = async (...finalSteps: ReturnType<typeof failWithStatus>[]) => {
    const pause = createPause();
    await agent.submit(createScript(runShell('echo hi'), pause, ...finalSteps));
    await pause.reached;
    return pause;
  };
  const pressEscape = () => agent.press('Escape');
  /** Each function blocks delivery and returns the function that unblocks it. */
  const blockers = {
    'after Esc': () => startPausedTurn().then(() => pressEscape),
    'after an API error': () => startPausedTurn(failWithStatus(400)).then((pause) => pause.release),
    'after a dismissed dialog': async () => {
      await agent.submit(createScript(runShellWithApproval(`touch ${environment.home}/approved`)));
      await agent.waitForScreenText('1. Yes');
      return pressEscape;
    },
    'after copy mode': () => agent.tmux('copy-mode').then(() => () => agent.press('-X', 'cancel')),
  };

  const measureSlowest = async (
    label: string,
    limit: number,
    measureOnce: () => Promise<number>,
  ): Promise<ReportRow> => {
    const times = [];
    while (times.length < runs) {
      times.push(await measureOnce());
      await agent.waitUntilIdle();
    }
    const ms = Math.max(...times);
    const measured = ms < 0 ? 'not held up' : `${(ms / 1000).toFixed(2)} s`;
    return { label, measured, target: `≤ ${limit} s`, isMet: ms <= limit * 1000 };
  };
  // The daemon captures screens periodically; the jitter puts each run at a different phase of that period.
  const sleepWithJitter = () => sleep(1000 + ((serial++ * 370) % 1000));

  const rows = [];
  for (const [label, block] of Object.entries(blockers)) {
    const row = await measureSlowest(`mail ${label}`, 2, async () => {
      const unblock = await block();
      const word = `word${serial}z`;
      await agent.send(word);
      await sleepWithJitter();
      const clearedAt = performance.now();
      await unblock();
      return (await model.waitForRequest(word)).receivedAt - clearedAt;
    });
    rows.push(row);
  }
  const statusRow = await measureSlowest('the status after Esc, with no mail', 3, async () => {
    await startPausedTurn();
    await sleepWithJitter();
    const pressedAt = performance.now();
    await pressEscape();
    await agent.waitForRow(/"status":"listening"/);
    return performance.now() - pressedAt;
  });
  return [...rows, statusRow];
}

for (const cli of [claude, codex])
  printReport(
    `${cli.name}: the slowest of ${runs}`,
    await withTestEnvironment((environment) => measure(environment, cli)),
  );
