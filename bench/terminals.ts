// How the cost of capturing and opening panes grows with their number, in real tmux and kitty.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { closePanes, openPanes } from '../terminals/index.ts';
import { sendRequests } from '../terminals/kitty/remote.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { KittyFixture } from '../test/terminals/harness/kitty.ts';
import { TmuxFixture } from '../test/terminals/harness/tmux.ts';
import { fillLog } from './support/fill-log.ts';
import { getMedian, printReport, type ReportRow, waitForIdleDaemon, withTestEnvironment } from './support/measure.ts';

type Fixture = TmuxFixture | KittyFixture;

/** Opens `count` panes, and returns the function that closes them. */
type PaneOpener = (count: number) => Promise<() => Promise<unknown>>;

/** Lets the terminal finish drawing, so that a run does not include work left from the previous one. */
const settleMs = 150;
const repl = join(import.meta.dirname, '../test/terminals/fixtures/repl.sh');

/** The baseline: one request that opens bare panes, with no layout, ownership token or environment. */
const baselineOpeners = {
  tmux:
    ({ environment }: TmuxFixture): PaneOpener =>
    async (count) => {
      await environment.tmux(...Array(count).fill(['new-window', '-d', 'cat', '-', ';']).flat());
      return () => environment.tmux('kill-window', '-a', '-t', '@0');
    },
  kitty:
    ({ socket }: KittyFixture): PaneOpener =>
    async (count) => {
      const launch = { cmd: 'launch', payload: { type: 'tab', args: ['/bin/cat'], keep_focus: true } };
      await sendRequests(`unix:${socket}`, ...Array(count - 1).fill({ ...launch, no_response: true }), launch);
      return () => sendRequests(`unix:${socket}`, { cmd: 'close-window', payload: { match: 'not id:1' } });
    },
};

await withTestEnvironment(async (environment) => {
  const fixtures = {
    tmux: await new TmuxFixture(environment).start(),
    kitty: await new KittyFixture(environment).start(),
  };
  for (const [preset, fixture] of Object.entries(fixtures)) {
    environment.onClose(() => fixture.stop());
    printReport(`${preset}: 10 panes against one`, [
      await compareTenPanesWithOne('the terminal alone, in one request', baselineOpeners[preset](fixture), 5),
      await compareTenPanesWithOne('the driver, until each program runs', createDriverOpener(fixture, preset), 5, 3),
    ]);
  }
  await environment.getDaemonPid();
  writeFileSync(join(environment.state, 'config.toml'), `[cli.repl]\ncommand = ${JSON.stringify(repl)}\n`);
  await measureCommands(environment, fixtures, 10, 1000);
  await measureCommands(environment, fixtures, 100, 1_000_000);
});

/** Adds agents without panes, so that the pane count is the same for every value of `agents`. */
async function measureCommands(
  environment: TestEnvironment,
  fixtures: Record<string, Fixture>,
  agents: number,
  events: number,
) {
  const names = Array.from({ length: agents }, (_, index) => `agent${index}`);
  for (const name of names) await environment.join(name);
  fillLog(environment, names, events);
  await waitForIdleDaemon(environment);
  for (const [preset, fixture] of Object.entries(fixtures)) {
    const launchAgents: PaneOpener = async (count) => {
      await fixture.hcom(String(count), 'repl', '--terminal', preset);
      return () => fixture.hcom('kill', 'all');
    };
    printReport(`${preset}: ${agents} agents, ${events.toLocaleString('en')} events`, [
      await measureTermCommand(fixture, launchAgents),
      await compareTenPanesWithOne('hcom 10 CLI against one, until ready', launchAgents, 3, 3),
    ]);
  }
}

function createDriverOpener({ environment, terminalContext }: Fixture, preset: string): PaneOpener {
  const program = { argv: [repl], directory: environment.project, env: environment.env, title: 'repl' };
  return async (count) => {
    const opened = await openPanes(Array(count).fill(program), { preset }, { ...terminalContext });
    const failure = opened.find((result) => result instanceof Error);
    if (failure) throw failure;
    return () => closePanes(opened.map(({ pane }) => pane));
  };
}

async function measureTermCommand(fixture: Fixture, open: PaneOpener): Promise<ReportRow> {
  const timeTermCommand = async () => {
    const times = [];
    while (times.length < 41) times.push((await timeAction(() => fixture.hcom('term'))).ms);
    return getMedian(times);
  };
  const closeAll = await open(1);
  const singleMs = await timeTermCommand();
  for (const count of [10, 9]) await open(count);
  const multipleMs = await timeTermCommand();
  await closeAll();
  return buildRatioRow('hcom term, 20 panes against one', singleMs, multipleMs, 2);
}

async function compareTenPanesWithOne(
  label: string,
  open: PaneOpener,
  runs: number,
  target?: number,
): Promise<ReportRow> {
  const times = { 1: [], 10: [] };
  for (let run = 0; run < runs; run++) {
    for (const count of [1, 10]) {
      await sleep(settleMs);
      const { ms, result: close } = await timeAction(() => open(count));
      times[count].push(ms);
      await close();
    }
  }
  return buildRatioRow(label, getMedian(times[1]), getMedian(times[10]), target);
}

async function timeAction<Result>(action: () => Promise<Result>) {
  const start = performance.now();
  const result = await action();
  return { ms: performance.now() - start, result };
}

function buildRatioRow(label: string, singleMs: number, multipleMs: number, target?: number): ReportRow {
  const measured = `${multipleMs.toFixed(1)} ms against ${singleMs.toFixed(1)} ms  ${(multipleMs / singleMs).toFixed(2)} ×`;
  return { label, measured, ...(target && { target: `< ${target} ×`, isMet: multipleMs / singleMs < target }) };
}
