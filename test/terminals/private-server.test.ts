import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isPidInUse } from '../../src/lib/process/process-table.ts';
import {
  assertPresetUsable,
  describeTerminals,
  focusPane,
  getPaneStates,
  openHere,
  sendPaneInput,
} from '../../terminals/index.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import {
  createShellProgram,
  expectInput,
  expectPolled,
  openTestPanes,
  startTerminalFixture,
  waitForPaneText,
} from './harness/index.ts';
import { startDisplay } from './harness/kitty.ts';
import { createProbe } from './harness/terminal-fixture.ts';
import { TmuxFixture } from './harness/tmux.ts';
import { createDetachedContext, runInUserTerminal } from './harness/user-terminal.ts';

test.each(['headless', 'tmux', 'default'])(
  "outside a terminal, '%s' opens a hidden pane in a server without the user's config or environment",
  async (preset) => {
    const environment = createTestEnvironment();
    writeFileSync(join(environment.home, '.tmux.conf'), 'set -g @from-config 1\n');
    const terminalContext = createDetachedContext(environment, { API_KEY: 'secret' });
    const probe = createProbe(environment, { env: terminalContext.env });
    const [{ pane, isHidden }] = await openTestPanes(terminalContext, [probe.program], preset);

    expect(isHidden).toBe(true);
    const { env } = await probe.waitForStart();
    expect(env).toMatchObject({ API_KEY: 'secret', TMUX_PANE: pane.id });
    const { stdout } = await environment.start(['tmux', '-S', pane.server, 'showenv', '-g', ';', 'show', '-g']).done;
    expect(stdout).toContain('prefix None');
    expect(stdout).not.toMatch(/secret|from-config|HCOM_DIR/);
    expect(await describeTerminals({ ...terminalContext, env, pid: (await probe.waitForStart()).pid })).toMatchObject({
      chosen: 'headless',
    });
  },
);

test('attaching to a hidden pane shows the detach key, and the program keeps running after detach', async () => {
  const environment = createTestEnvironment();
  const terminalContext = createDetachedContext(environment);
  const probe = createProbe(environment, { title: 'hera' });
  const [{ pane }] = await openTestPanes(terminalContext, [probe.program], 'headless');
  await probe.waitForStart();
  const userTerminal = await runInUserTerminal(environment, (await focusPane(pane, terminalContext)).argv);

  await userTerminal.waitForScreenText('Ctrl-\\ leaves it running');
  expect(await userTerminal.captureScreen()).toMatch(/probe ready[\s\S]*hera/);
  await userTerminal.pressKeys('a', 'C-\\');
  await userTerminal.waitForScreenText('exit code 0');
  expect(await getPaneStates([pane])).toEqual(['running']);
  expect(probe.readInput()).toBe('a');
});

test('openHere in a plain terminal gives the program the full screen and all keys, and kills it with the window', async () => {
  const environment = createTestEnvironment();
  const probe = createProbe(environment);
  const { argv, pane, pid, isHidden } = await openHere(probe.program, process.pid, createDetachedContext(environment));
  const userTerminal = await runInUserTerminal(environment, argv);

  await userTerminal.waitForScreenText('probe ready');
  expect((await userTerminal.captureScreen()).trim()).toBe('probe ready');
  expect(await waitForPaneText(pane, 'probe ready')).toMatchObject({ width: 100, height: 30 });
  expect({ pid, isHidden }).toEqual({ pid: (await probe.waitForStart()).pid, isHidden: undefined });
  await userTerminal.pressKeys('C-b', 'd', 'C-\\');
  await expectInput(probe, '\x02d\x1c');

  await userTerminal.closeWindow();
  await expectPolled(() => getPaneStates([pane])).toEqual(['gone']);
});

test.each([
  ['succeeds', 'echo waiting; read line', /^\s*exit code 0/],
  ['fails', 'echo waiting; read line; echo bad flag; exit 3', /bad flag\nexit code 3/],
  ['fails before it is shown', 'echo waiting; echo bad flag; exit 4', /bad flag\nexit code 4/],
])('after openHere, a program that %s releases the terminal with its exit code', async (_, script, expected) => {
  const environment = createTestEnvironment();
  const { argv, pane } = await openHere(
    createShellProgram(environment, script),
    process.pid,
    createDetachedContext(environment),
  );
  const userTerminal = await runInUserTerminal(environment, argv);
  await userTerminal.waitForScreenText('waiting');
  await sendPaneInput(pane, { key: 'Enter' });
  await userTerminal.waitForScreenText('exit code');
  expect(await userTerminal.captureScreen()).toMatch(expected);
  expect(await getPaneStates([pane])).toEqual(['gone']);
});

test("openHere in a terminal with a driver execs the program in the caller's process", async () => {
  const fixture = await startTerminalFixture(new TmuxFixture());
  const probe = createProbe(fixture.environment, { env: { KEY: 'value' } });
  const { argv, pane, pid } = await openHere(probe.program, fixture.terminalContext.pid, fixture.terminalContext);
  expect({ pane, pid }).toMatchObject({ pane: { id: '%0', isBorrowed: true }, pid: fixture.terminalContext.pid });

  await runInUserTerminal(
    fixture.environment,
    ['sh', '-c', 'echo $$ > "$0"; exec "$@"', join(fixture.environment.root, 'pid'), ...argv],
    {
      TMUX_PANE: '%0',
    },
  );
  const started = await probe.waitForStart();
  expect(started.env).toMatchObject({ KEY: 'value', TMUX_PANE: '%0' });
  expect(`${started.pid}\n`).toBe(await fixture.run('cat', join(fixture.environment.root, 'pid')));
});

test.each(['xterm', 'default', `xterm -T 'a title' -e sh -c "exec {script}"`])(
  '%s opens a real window that shows the program and closes with it',
  async (preset) => {
    const environment = createTestEnvironment();
    const terminalContext = createDetachedContext(environment, {
      ...(await startDisplay(environment)),
      TERM_PROGRAM: 'xterm',
    });
    const probe = createProbe(environment);
    const [{ pane, pid, isHidden }] = await openTestPanes(terminalContext, [probe.program], preset);
    const listViewers = async () =>
      (await environment.start(['tmux', '-S', pane.server, 'list-clients', '-F', '#{client_pid}']).done).stdout;

    expect(isHidden).toBeUndefined();
    const viewer = Number(await waitUntil(listViewers));
    await probe.waitForStart();
    await sendPaneInput(pane, { raw: 'hello' });
    await expectInput(probe, 'hello');
    process.kill(pid);
    await waitUntil(() => !isPidInUse(viewer));
  },
);

test('caches the tmux version until the binary is replaced', async () => {
  const environment = createTestEnvironment();
  const callLog = join(environment.root, 'asked');
  const install = (script) => {
    rmSync(join(environment.bin, 'tmux'), { force: true });
    writeFileSync(join(environment.bin, 'tmux'), `#!/bin/sh\necho >>'${callLog}'\n${script}`, { mode: 0o755 });
  };
  const check = () =>
    assertPresetUsable(
      { preset: 'headless' },
      { env: environment.env, runDirectory: environment.createDirectory('run') },
    );
  install('echo tmux 3.2');
  await check();
  await check();
  expect(readFileSync(callLog, 'utf8')).toBe('\n');
  install('echo tmux 3.1c');
  await expect(check()).rejects.toThrow('is tmux 3.1c. Install version 3.2 or later.');
  install('echo libevent not found >&2; exit 127');
  await expect(check()).rejects.toThrow('does not run (libevent not found)');
});

test('a window that does not open is an error, and leaves no program running', async () => {
  const environment = createTestEnvironment();
  const terminalContext = createDetachedContext(environment);
  await expect(openTestPanes(terminalContext, [createShellProgram(environment, 'cat')], 'xterm')).rejects.toThrow(
    'xterm did not open a window: it exited with 1',
  );
  const listing = await environment.start([
    'tmux',
    '-S',
    join(terminalContext.runDirectory, 'tmux.sock'),
    'list-panes',
    '-a',
  ]).done;
  expect(listing.stdout).toBe('');
});

test.each([
  ['headless', /tmux is not on PATH.*install tmux/],
  ['default', /tmux is not on PATH.*install tmux/],
  ['Konsole', /konsole is not on PATH/],
  ['myterm {script}', /myterm is not on PATH/],
  ['zellij', /Not inside Zellij/],
  ['herdr', /Start herdr, or set HERDR_SOCKET_PATH/],
  ['tmxu', /unknown terminal 'tmxu'. Did you mean tmux\?.*tmux-split/],
])("'%s' fails with a remedy when no terminal is installed", async (preset, message) => {
  const environment = createTestEnvironment();
  const terminalContext = createDetachedContext(environment, { PATH: environment.bin, SSH_CONNECTION: 'no desktop' });
  await expect(assertPresetUsable({ preset }, terminalContext)).rejects.toThrow(message);
});
