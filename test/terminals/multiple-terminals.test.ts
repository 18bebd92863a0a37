import { expect, test } from 'vitest';
import { borrowPane, capturePanes, describeTerminals, getPaneStates, sendPaneInput } from '../../terminals/index.ts';
import {
  expectInput,
  openProbe,
  openTestPanes,
  startTerminalFixture,
  terminalFixtureClasses,
} from './harness/index.ts';
import { KittyFixture } from './harness/kitty.ts';
import { createProbe } from './harness/terminal-fixture.ts';
import { TmuxFixture } from './harness/tmux.ts';
import { ZellijFixture } from './harness/zellij.ts';

test('unresponsive terminals time out without blocking a responsive one', async () => {
  const [healthy, ...frozen] = await Promise.all(
    [TmuxFixture, ...terminalFixtureClasses].map((Fixture) => startTerminalFixture(new Fixture())),
  );
  const [probe, ...frozenProbes] = await Promise.all([healthy, ...frozen].map((fixture) => openProbe(fixture)));
  const panes = [...frozenProbes, probe].map(({ pane }) => pane);
  for (const fixture of frozen) fixture.setFrozen(true);

  let hasTimedOut = false;
  const waiting = Promise.all([
    getPaneStates(panes),
    capturePanes(panes),
    ...frozenProbes.map(({ pane }) => sendPaneInput(pane, { key: 'Enter' }).catch((error) => error.message)),
  ]).finally(() => (hasTimedOut = true));
  await sendPaneInput(probe.pane, { raw: 'served' });
  await expectInput(probe, 'served');
  expect(hasTimedOut).toBe(false);

  const [states, screens, ...errors] = await waiting;
  for (const fixture of frozen) fixture.setFrozen(false);
  expect(states).toEqual([...frozenProbes.map(() => 'unreachable'), 'running']);
  expect(screens).toEqual([...frozenProbes.map(() => undefined), expect.any(Object)]);
  expect(errors).toEqual(frozenProbes.map(({ pane }) => expect.stringContaining(`${pane.terminal} did not respond`)));

  // An Enter that timed out must not be pressed later, when a dialog may be open.
  await Promise.all(frozenProbes.map(({ pane }) => sendPaneInput(pane, { raw: 'later' })));
  for (const frozenProbe of frozenProbes) await expectInput(frozenProbe, 'later');
});

test('detects the innermost terminal: tmux inside kitty, and kitty started from tmux', async () => {
  const kitty = await startTerminalFixture(new KittyFixture());
  const tmux = await startTerminalFixture(new TmuxFixture());
  const startNestedCaller = async (outer, argv) => {
    const probe = createProbe(outer.environment, { env: kitty.display });
    await openTestPanes(
      outer.terminalContext,
      [{ ...probe.program, argv: [...argv, ...probe.program.argv] }],
      outer.constructor.terminal,
    );
    const { env, pid } = await probe.waitForStart();
    expect(env).toMatchObject({ TMUX: expect.any(String), KITTY_WINDOW_ID: expect.any(String) });
    return { ...outer.terminalContext, env, pid };
  };

  const inTmux = await startNestedCaller(kitty, [
    '/usr/bin/env',
    'tmux',
    '-S',
    kitty.environment.tmuxSocket,
    '-f',
    '/dev/null',
    'new',
  ]);
  expect(await describeTerminals(inTmux)).toMatchObject({ chosen: 'tmux' });
  expect(await borrowPane(inTmux)).toMatchObject({ terminal: 'tmux' });

  const remoteControl = [
    '-o',
    'allow_remote_control=socket-only',
    '--listen-on',
    `unix:${tmux.environment.root}/inner`,
  ];
  const inKitty = await startNestedCaller(tmux, [
    '/usr/bin/env',
    'kitty',
    '--config',
    'NONE',
    '-o',
    'update_check_interval=0',
    ...remoteControl,
  ]);
  expect(await describeTerminals(inKitty)).toMatchObject({ chosen: 'kitty' });
  expect(await borrowPane(inKitty)).toMatchObject({ terminal: 'kitty' });
});

test("another terminal that has inherited tmux's variables does not borrow the tmux pane", async () => {
  const [tmux, kitty] = await Promise.all([
    startTerminalFixture(new TmuxFixture()),
    startTerminalFixture(new KittyFixture()),
  ]);
  expect(await borrowPane({ ...tmux.terminalContext, pid: kitty.terminalContext.pid })).toBeUndefined();
});

test('two panes borrowed from one Zellij session have different ownership tokens', async () => {
  const fixture = await startTerminalFixture(new ZellijFixture());
  const { env } = (await openProbe(fixture)).started;
  const otherPaneContext = {
    ...fixture.terminalContext,
    env: { ...fixture.terminalContext.env, ZELLIJ_PANE_ID: env.ZELLIJ_PANE_ID },
  };
  const panes = [await borrowPane(fixture.terminalContext), await borrowPane(otherPaneContext)];
  expect(panes[0].ownershipToken).not.toBe(panes[1].ownershipToken);
  expect(await getPaneStates(panes)).toEqual(['running', 'running']);
});
