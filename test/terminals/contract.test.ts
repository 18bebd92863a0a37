import { readdirSync } from 'node:fs';
import stripAnsi from 'strip-ansi';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isPidInUse } from '../../src/lib/process/process-table.ts';
import {
  assertPresetUsable,
  borrowPane,
  capturePanes,
  closePanes,
  describeTerminals,
  focusPane,
  getPaneStates,
  labelPanes,
  openPanes,
  sendPaneInput,
} from '../../terminals/index.ts';
import { getDriver } from '../../terminals/registry.ts';
import { splitIntoChunks } from '../../terminals/text.ts';
import { waitUntil } from '../support/wait-until.ts';
import {
  createShellProgram,
  expectInput,
  expectPolled,
  openProbe,
  openTestPanes,
  terminalFixtureClasses,
  waitForPaneText,
} from './harness/index.ts';
import { createProbe } from './harness/terminal-fixture.ts';

const specialCharacters = `-x 'a' "b" $HOME $(touch pwned) #{pane_id} #(touch pwned) C#Sharp %d \\n ~ 日本語 🙂 a;`;
const bracketPaste = (text) => `\x1b[200~${text}\x1b[201~`;
const label = { name: 'coder-hera', state: 'blocked', unread: 2 };

describe.each(terminalFixtureClasses.map((Fixture) => [Fixture.terminal, Fixture]))('%s', (name, Fixture) => {
  const { extraCapabilities } = getDriver(name);
  let fixture: InstanceType<typeof Fixture>;
  let callerId = '';
  beforeAll(async () => {
    fixture = await new Fixture().start();
    callerId = fixture.terminalContext.env[fixture.paneVariable];
  });
  afterAll(() => fixture.close());

  test('is the default for a caller inside it', async () => {
    await assertPresetUsable({ preset: name }, fixture.terminalContext);
    const { chosen, terminals } = await describeTerminals(fixture.terminalContext);
    expect(chosen).toBe(name);
    expect(terminals.find((terminal) => terminal.name === name)).toMatchObject({ isAvailable: true });
  });

  test('starts a program with exactly its arguments, working directory and environment', async () => {
    const directory = fixture.environment.createDirectory(specialCharacters);
    const args = [specialCharacters, '', 'two\nlines', 'x'.repeat(100_000)];
    const programEnv = {
      KEY: `${specialCharacters}\nsecond`,
      'not.a-shell-name': '1',
      EMPTY: '',
      UID: '7',
      argv: 'kept',
    };
    const staleEnv = { TMUX_PANE: '%999', KITTY_WINDOW_ID: '999', WEZTERM_PANE: '999', COLUMNS: '3', TERM: 'dumb' };
    const { started, pid, pane, isHidden } = await openProbe(fixture, {
      args,
      directory,
      env: { ...programEnv, ...staleEnv },
      title: specialCharacters,
    });

    expect(started).toMatchObject({
      args,
      cwd: directory,
      pid,
      env: { ...programEnv, [fixture.paneVariable]: pane.id },
    });
    for (const [variable, value] of Object.entries(staleEnv)) expect(started.env[variable]).not.toBe(value);
    expect(started.env).not.toHaveProperty('SERVER_ONLY');
    expect(isHidden).toBeUndefined();
    expect(readdirSync(fixture.terminalContext.runDirectory).filter((file) => file !== 'tmux-version')).toEqual([]);
    expect(
      readdirSync(fixture.environment.root, { recursive: true }).filter((path) => path.endsWith('/pwned')),
    ).toEqual([]);
  });

  test('splits down to the minimum pane size, then opens tabs, and keeps the caller focused', async () => {
    const probes = Array.from({ length: 6 }, () => createProbe(fixture.environment));
    const opened = await openTestPanes(
      fixture.terminalContext,
      probes.map(({ program }) => program),
      name,
    );
    const panes = opened.map(({ pane }) => pane);

    const started = await Promise.all(probes.map((probe) => probe.waitForStart()));
    expect(started.map(({ pid }) => pid)).toEqual(opened.map(({ pid }) => pid));
    for (const { width, height } of await capturePanes(panes)) {
      expect(width).toBeGreaterThanOrEqual(70);
      expect(height).toBeGreaterThanOrEqual(20);
    }
    expect(await fixture.getTabId(panes[0].id)).toBe(await fixture.getTabId(callerId));
    expect(await fixture.getTabId(panes[5].id)).not.toBe(await fixture.getTabId(callerId));
    expect(await fixture.getFocusedId()).toBe(callerId);

    expect(await focusPane(panes[5], fixture.terminalContext)).toEqual({});
    expect(await fixture.getFocusedId()).toBe(panes[5].id);
    await labelPanes([0, 5].map((index) => ({ pane: panes[index], label: { ...label, name: `-agent${index}` } })));
    for (const index of [0, 5])
      await expectPolled(() => fixture.getTitle(panes[index])).toMatch(RegExp(`-agent${index}.*blocked`));
  });

  test('a missing working directory fails only that launch', async () => {
    const validProgram = createProbe(fixture.environment).program;
    const results = await openPanes(
      [{ ...validProgram, directory: '/no/such' }, validProgram],
      { preset: name },
      fixture.terminalContext,
    );
    expect(results[0].message).toBe('/no/such is not a directory. Create it, or choose another.');
    expect(await getPaneStates([results[1].pane])).toEqual(['running']);
    await closePanes([results[1].pane]);
  });

  test('captures rows as they are on screen, with styles, wide characters and scrollback', async () => {
    const history = Array.from({ length: 80 }, (_, line) => `old ${line}\r\n`).join('');
    const link = '\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\';
    const draw = `${history}${'w'.repeat(230)}\r\n\r\n\x1b[2mdim\x1b[0m ${link} probe ready\r\n> 日本語`;
    // A pane in its own tab is never resized after it has drawn.
    const preset = `${name}-${name === 'tmux' ? 'window' : 'tab'}`;
    const { pane } = await openProbe(fixture, { env: { PROBE_DRAW: draw }, preset });
    const { rows, width, height, cursor } = await waitForPaneText(pane, '日本語');

    expect(rows).toHaveLength(height);
    const text = rows.map((row) => stripAnsi(row).trimEnd());
    const wrapped = splitIntoChunks('w'.repeat(230), width);
    expect(text.slice(-4 - wrapped.length)).toEqual(['old 79', ...wrapped, '', 'dim link probe ready', '> 日本語']);
    expect(rows.at(-2).replaceAll('\x1b', '^')).toMatch(/\^\[(\d+;)*2mdim/);
    expect(rows.join('').replaceAll('\x1b[', '')).not.toMatch(/\p{Cc}/u);
    expect(cursor).toEqual(
      extraCapabilities.includes('cursor') ? { row: height - 1, column: 8, isVisible: true } : undefined,
    );

    const [longer] = await capturePanes([pane], { scrollback: 10 });
    expect(longer.rows.slice(10).map(stripAnsi)).toEqual(rows.map(stripAnsi));
    expect(stripAnsi(longer.rows[9]).trimEnd()).toBe(`old ${Number(text[0].slice(4)) - 1}`);
    expect(longer.cursor?.row).toBe(cursor && cursor.row + 10);
  });

  test('a mostly empty screen includes its blank rows and the cursor position', async () => {
    const { pane } = await openProbe(fixture);
    const [{ rows, height, cursor }] = await capturePanes([pane], { scrollback: 10 });
    expect(rows.map((row) => stripAnsi(row).trimEnd())).toEqual(['probe ready', ...Array(height - 1).fill('')]);
    expect(cursor).toEqual(extraCapabilities.includes('cursor') ? { row: 0, column: 11, isVisible: true } : undefined);
  });

  test('sends pastes, raw bytes and keys in order', async () => {
    const probe = await openProbe(fixture);
    const inputs = [
      { paste: `${specialCharacters}\r\n\ttwo\x1b[201~\x03` },
      { key: 'Enter' },
      { raw: '\x1b[Bé\x03;' },
      ...['Escape', 'Down', 'C-c', ';'].map((key) => ({ key })),
      { paste: '' },
    ];
    expect(await Promise.all(inputs.map((input) => sendPaneInput(probe.pane, input)))).toEqual(inputs.map(() => true));
    await expectInput(probe, `${bracketPaste(`${specialCharacters}\n\ttwo[201~`)}\r\x1b[Bé\x03;\x1b\x1b[B\x03;`);
    await expect(sendPaneInput(probe.pane, { key: 'Retrun' })).rejects.toThrow("unknown key 'Retrun'");
  });

  test('omits paste brackets if the program has not enabled bracketed paste', async () => {
    const probe = await openProbe(fixture, { env: { PROBE_PLAIN: '1' } });
    await sendPaneInput(probe.pane, { paste: 'plain' });
    await expectInput(probe, 'plain');
  });

  test('pastes 1 MB', async () => {
    const probe = await openProbe(fixture);
    const text = '0123456789 é🙂\n'.repeat(58_300);
    expect(await sendPaneInput(probe.pane, { paste: text })).toBe(true);
    // Some terminals deliver it as several pastes.
    await expectInput({ readInput: () => probe.readInput().replaceAll('\x1b[201~\x1b[200~', '') }, bracketPaste(text));
  });

  test('closes only the given pane, and detects a pane closed by the user', async () => {
    const [closed, closedByUser, kept] = [await openProbe(fixture), await openProbe(fixture), await openProbe(fixture)];
    await closePanes([closed.pane]);
    await fixture.closeAsUser(closedByUser.pane);
    await waitUntil(() => !isPidInUse(closed.pid));

    await expectPolled(() => getPaneStates([closed.pane, closedByUser.pane, kept.pane])).toEqual([
      'gone',
      'gone',
      'running',
    ]);
    expect(await capturePanes([closedByUser.pane, kept.pane])).toEqual([undefined, expect.any(Object)]);
    expect(await sendPaneInput(closedByUser.pane, { key: 'Enter' })).toBe(false);
    await expect(focusPane(closedByUser.pane, fixture.terminalContext)).rejects.toThrow('has been closed');
    await labelPanes([closedByUser, kept].map(({ pane }) => ({ pane, label })));
    await expectPolled(() => fixture.getTitle(kept.pane)).toContain(label.name);
    expect(kept.readInput()).toBe('');
  });

  test('a program that exits immediately accepts no input, and its last output is kept if supported', async () => {
    const [{ pane }] = await openTestPanes(
      fixture.terminalContext,
      [createShellProgram(fixture.environment, 'echo bad flag; exit 3')],
      name,
    );
    const isKept = extraCapabilities.includes('last output');
    await waitUntil(async () => (await getPaneStates([pane]))[0] === (isKept ? 'exited' : 'gone'));
    expect(await sendPaneInput(pane, { paste: 'hello' })).toBe(false);
    if (isKept)
      expect(await waitForPaneText(pane, 'bad flag', { scrollback: 20 })).toMatchObject({ inputBlocker: 'exited' });
  });

  test("borrows the caller's pane and releases it without closing it", async () => {
    const pane = await borrowPane(fixture.terminalContext);
    expect(pane).toMatchObject({ terminal: name, id: callerId, isBorrowed: true });
    await labelPanes([{ pane, label }]);
    await expectPolled(() => fixture.getTitle(pane)).toContain(label.name);
    await sendPaneInput(pane, { raw: 'mine' });
    await expectInput(fixture.callerProbe, 'mine');

    await closePanes([pane]);
    await expectPolled(() => fixture.getTitle(pane)).not.toContain(label.name);
    expect(isPidInUse(fixture.terminalContext.pid)).toBe(true);
  });

  test('does not act on the panes of a restarted terminal that reuses pane ids', async () => {
    await fixture.restart();
    const old = [(await openProbe(fixture)).pane, await borrowPane(fixture.terminalContext)];
    await fixture.stop();
    expect(await getPaneStates(old)).toEqual(['gone', 'gone']);
    await fixture.start();
    const newProbe = await openProbe(fixture);
    expect(newProbe.pane).toMatchObject({ id: old[0].id, server: old[0].server });

    expect(await getPaneStates([...old, newProbe.pane])).toEqual(['gone', 'gone', 'running']);
    expect(await capturePanes(old)).toEqual([undefined, undefined]);
    for (const pane of old) expect(await sendPaneInput(pane, { raw: 'wrong' })).toBe(false);
    await closePanes(old);
    await sendPaneInput(newProbe.pane, { raw: 'right' });
    await expectInput(newProbe, 'right');
  });
});
