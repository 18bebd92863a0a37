import { expect, test } from 'vitest';
import {
  alertUser,
  borrowPane,
  capturePanes,
  closePanes,
  focusPane,
  getPaneStates,
  labelPanes,
  publishOptions,
  sendPaneInput,
} from '../../terminals/index.ts';
import { waitUntil } from '../support/wait-until.ts';
import {
  createShellProgram,
  expectInput,
  expectPolled,
  openProbe,
  openTestPanes,
  startTerminalFixture,
} from './harness/index.ts';
import { TmuxFixture } from './harness/tmux.ts';
import { createDetachedContext, runInUserTerminal } from './harness/user-terminal.ts';

const formatInjection = '#[fg=red]#{pid} #(echo x) 5%d "$a;';

async function attachUserTerminal({ environment }) {
  const userTerminal = await runInUserTerminal(environment, ['tmux', '-u', '-S', environment.tmuxSocket, 'attach']);
  await userTerminal.waitForScreenText('probe ready');
  return userTerminal;
}

test.each([
  ['copy-mode', ['copy-mode'], ['send-keys', '-X', 'cancel']],
  ['input-off', ['select-pane', '-d'], ['select-pane', '-e']],
])(
  'rejects input during %s, and deletes its paste buffer',
  async (inputBlocker, [enter, ...enterArgs], [leave, ...leaveArgs]) => {
    const fixture = await startTerminalFixture(new TmuxFixture());
    const probe = await openProbe(fixture);
    await fixture.environment.tmux(enter, '-t', probe.pane.id, ...enterArgs);

    for (const input of [{ paste: 'lost' }, { key: 'Enter' }, { key: 'q' }, { raw: '' }]) {
      expect(await sendPaneInput(probe.pane, input)).toBe(false);
    }
    expect(await capturePanes([probe.pane])).toMatchObject([{ inputBlocker }]);

    await fixture.environment.tmux(leave, '-t', probe.pane.id, ...leaveArgs);
    await sendPaneInput(probe.pane, { raw: 'heard' });
    await expectInput(probe, 'heard');
    expect(await fixture.environment.tmux('list-buffers')).toBe('');
  },
);

test('input is not copied between panes while the window has synchronize-panes on', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const probe = await openProbe(fixture);
  await fixture.environment.tmux('set', '-w', '-t', '%0', 'synchronize-panes', 'on');
  await sendPaneInput(probe.pane, { key: 'a' });
  await fixture.environment.tmux('send-keys', '-t', '%0', 'b');
  await sendPaneInput(probe.pane, { key: 'c' });
  await expectInput(fixture.callerProbe, 'b');
  await expectInput(probe, 'ac');
});

test('a respawned pane fails the ownership check', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const { pane } = await openProbe(fixture);
  await fixture.environment.tmux('respawn-pane', '-k', '-t', pane.id, 'cat');
  expect(await getPaneStates([pane])).toEqual(['gone']);
  expect(await sendPaneInput(pane, { key: 'Enter' })).toBe(false);
});

test('shows the name literally in the pane border, and restores every option on close', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const userTerminal = await attachUserTerminal(fixture);
  const dumpOptions = () =>
    fixture.environment.tmux(...'show -g ; show -gw ; show -w ; show -p ; showenv -g'.split(' '));
  const before = await dumpOptions();

  const { pane } = await openProbe(fixture, { title: 'first-name', preset: 'tmux-window' });
  const borrowed = await borrowPane(fixture.terminalContext);
  await labelPanes([{ pane: borrowed, label: { name: formatInjection, state: 'idle', unread: 3 } }]);
  await userTerminal.waitForScreenText(`${formatInjection}  idle · 3 unread`);
  await focusPane(pane, fixture.terminalContext);
  await userTerminal.waitForScreenText('─ first-name ─');

  await closePanes([pane, borrowed]);
  expect(await dumpOptions()).toBe(before);
  expect(await sendPaneInput(borrowed, { key: 'Enter' })).toBe(false);
});

test("preserves the user's border settings", async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  await fixture.environment.tmux(
    ...'set -g pane-border-format mine:#T ; set -w -t %0 pane-border-status off'.split(' '),
  );
  const { pane } = await openProbe(fixture, { title: 'hera' });
  const border = await fixture.environment.tmux(
    'display',
    '-p',
    '-t',
    pane.id,
    '#{pane-border-status} #{E:pane-border-format}',
  );
  expect(border).toBe('off mine:hera\n');
  await closePanes([pane]);
  expect(await fixture.environment.tmux('show', '-w', '-t', '%0')).toBe('pane-border-status off\n');
});

test('does not split a zoomed window or panes that hcom did not open', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  await fixture.environment.tmux('split-window', '-dh', '-l', '160', '-t', '%0', 'cat');
  const probe = await openProbe(fixture);
  expect(await fixture.getTabId(probe.pane.id)).not.toBe(await fixture.getTabId('%0'));

  await fixture.environment.tmux('resize-pane', '-Z', '-t', '%0');
  await openProbe(fixture);
  expect(await fixture.environment.tmux('display', '-p', '-t', '%0', '#{window_zoomed_flag}')).toBe('1\n');
});

test('a key binding, which has no TMUX_PANE, splits the current pane', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const { TMUX_PANE: _, ...env } = fixture.terminalContext.env;
  const [{ pane }] = await openTestPanes(
    { ...fixture.terminalContext, env },
    [createShellProgram(fixture.environment, 'cat')],
    'tmux',
  );
  expect(await fixture.getTabId(pane.id)).toBe(await fixture.getTabId('%0'));
});

test('sixty panes, more than fit in one call, are opened, labelled and captured in order', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const names = Array.from({ length: 60 }, (_, index) => `agent-${index}`);
  const programs = names.map((name) => createShellProgram(fixture.environment, `echo ${name}; exec cat`));
  const panes = (await openTestPanes(fixture.terminalContext, programs, 'tmux-window')).map(({ pane }) => pane);
  await labelPanes(panes.map((pane, index) => ({ pane, label: { name: names[index], state: 'idle', unread: 0 } })));
  await expectPolled(async () => (await capturePanes(panes)).map(({ rows }) => rows[0])).toEqual(names);
  expect((await fixture.environment.tmux('list-panes', '-a', '-F', '#{@hcom-name}')).trim().split('\n')).toEqual(names);
});

test('shows alerts literally with a bell, and publishes options', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const { pane } = await openProbe(fixture);
  await alertUser([pane], 'nobody is attached');
  const userTerminal = await attachUserTerminal(fixture);
  await alertUser([pane, pane], formatInjection);
  await userTerminal.waitForScreenText(formatInjection);
  await waitUntil(userTerminal.hasAlertFlag);

  await publishOptions([pane], { '@hcom-idle': '2', 'hcom-note': formatInjection });
  expect(await fixture.environment.tmux('display', '-p', '#{@hcom-idle} #{@hcom-note}')).toBe(`2 ${formatInjection}\n`);
});

test("focus switches the caller's client to a pane in another session", async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const { pane } = await openProbe(fixture, { env: { PROBE_DRAW: 'probe ready far away' } });
  const userTerminal = await attachUserTerminal(fixture);
  await fixture.environment.tmux(
    'new-session',
    '-d',
    '-s',
    'far',
    'cat',
    ';',
    'break-pane',
    '-d',
    '-s',
    pane.id,
    '-t',
    'far:',
  );
  await waitUntil(async () => !(await userTerminal.captureScreen()).includes('far away'));
  expect(await focusPane(pane, fixture.terminalContext)).toEqual({});
  await userTerminal.waitForScreenText('far away');
});

test('outside tmux, focus attaches and shows the detach key', async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const { pane } = await openProbe(fixture, { env: { PROBE_DRAW: 'probe ready far away' }, preset: 'tmux-window' });
  const { argv } = await focusPane(pane, createDetachedContext(fixture.environment));
  const userTerminal = await runInUserTerminal(fixture.environment, argv);
  await userTerminal.waitForScreenText('To leave it running, press C-b, then d');
  await userTerminal.pressKeys('C-b', 'd');
  await userTerminal.waitForScreenText('exit code 0');
  expect(await getPaneStates([pane])).toEqual(['running']);
});
