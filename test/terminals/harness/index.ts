import { expect, onTestFinished } from 'vitest';
import { capturePanes, closePanes, openPanes, type Screen } from '../../../terminals/index.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { HerdrFixture } from './herdr.ts';
import { KittyFixture } from './kitty.ts';
import { createProbe } from './terminal-fixture.ts';
import { TmuxFixture } from './tmux.ts';
import { WeztermFixture } from './wezterm.ts';
import { ZellijFixture } from './zellij.ts';

export const terminalFixtureClasses = [TmuxFixture, KittyFixture, WeztermFixture, HerdrFixture, ZellijFixture];

/** Starts `fixture` and closes it when the current test finishes. */
export function startTerminalFixture(fixture) {
  onTestFinished(() => fixture.close());
  return fixture.start();
}

/** Opens programs in panes that are closed when the current test ends. */
export async function openTestPanes(terminalContext, programs, preset) {
  const opened = await openPanes(programs, { preset }, terminalContext);
  onTestFinished(() => closePanes(opened.flatMap(({ pane }) => pane ?? [])));
  const failure = opened.find((result) => result instanceof Error);
  if (failure) throw failure;
  return opened;
}

/** Opens a probe and waits until its output is on the screen. */
export async function openProbe({ environment, terminalContext, constructor: { terminal } }, options = {}) {
  const probe = createProbe(environment, options);
  const [opened] = await openTestPanes(terminalContext, [probe.program], options.preset ?? terminal);
  const started = await probe.waitForStart();
  await waitForPaneText(opened.pane, 'probe ready');
  return { ...probe, ...opened, started };
}

export async function waitForPaneText(pane, text, options) {
  let screen: Screen | undefined;
  const hasText = async () => {
    [screen] = await capturePanes([pane], options);
    return screen?.rows.join('\n').includes(text);
  };
  await waitUntil(hasText, { describe: () => JSON.stringify(screen) });
  return screen;
}

export function createShellProgram(environment, script) {
  return { argv: ['/bin/sh', '-c', script], directory: environment.project, env: environment.env, title: 'script' };
}

export async function expectInput(probe, expected) {
  await waitUntil(() => probe.readInput() === expected, {
    describe: () => JSON.stringify(probe.readInput().slice(0, 500)),
  });
}

/** `expect.poll` with a timeout long enough for a loaded machine. */
export function expectPolled(getValue) {
  return expect.poll(getValue, { timeout: 30_000 });
}
