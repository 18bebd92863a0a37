import { expect, test } from 'vitest';
import { alertUser, assertPresetUsable, capturePanes, describeTerminals } from '../../terminals/index.ts';
import { createShellProgram, expectPolled, openProbe, openTestPanes, startTerminalFixture } from './harness/index.ts';
import { KittyFixture } from './harness/kitty.ts';

test('with remote control off, the error gives the lines to add, and the default is a plain window', async () => {
  const fixture = await startTerminalFixture(Object.assign(new KittyFixture(), { remoteControl: [] }));
  await expect(assertPresetUsable({ preset: 'kitty' }, fixture.terminalContext)).rejects.toThrow(
    /kitty\.conf.*\n {2}allow_remote_control socket-only\n {2}listen_on unix:/,
  );
  const { chosen, reason } = await describeTerminals(fixture.terminalContext);
  expect(chosen).toBe('kitty {script}');
  expect(reason).toContain('allow_remote_control');
});

test('a capture returns the live screen while the user is scrolled back', async () => {
  const fixture = await startTerminalFixture(new KittyFixture());
  const { pane } = await openProbe(fixture, {
    env: { PROBE_DRAW: `${'old\r\n'.repeat(200)}probe ready` },
    preset: 'kitty-tab',
  });
  await fixture.runKitty('scroll-window', '--match', `id:${pane.id}`, '2p-');
  expect(await fixture.runKitty('get-text', '--match', `id:${pane.id}`)).not.toContain('probe ready');
  const [{ rows, cursor }] = await capturePanes([pane]);
  expect(rows[cursor.row]).toContain('probe ready');
});

test("splits the caller's tab even if another is focused, and kitty-window opens an OS window", async () => {
  const fixture = await startTerminalFixture(new KittyFixture());
  const { pane: otherTabPane } = await openProbe(fixture, { preset: 'kitty-tab' });
  await fixture.runKitty('focus-window', '--match', `id:${otherTabPane.id}`);
  const { pane } = await openProbe(fixture, { preset: 'kitty-split' });
  expect(await fixture.getTabId(pane.id)).toBe(await fixture.getTabId('1'));
  expect(await fixture.getFocusedId()).toBe(otherTabPane.id);

  await alertUser([pane], 'look');
  expect(await fixture.runKitty('get-text', '--match', 'state:needs_attention')).toContain('probe ready');
  await openProbe(fixture, { preset: 'kitty-window' });
  expect(JSON.parse(await fixture.runKitty('ls'))).toHaveLength(2);
});

test('matches each of twelve tabs to its program across launch batches', async () => {
  const fixture = await startTerminalFixture(new KittyFixture());
  const names = Array.from({ length: 12 }, (_, index) => `<agent-${index}>`);
  const programs = names.map((name) => createShellProgram(fixture.environment, `echo '${name}'; exec cat`));
  const panes = (await openTestPanes(fixture.terminalContext, programs, 'kitty-tab')).map(({ pane }) => pane);
  const getFirstRows = async () => (await capturePanes(panes)).map(({ rows }) => /<.*>/.exec(rows[0])?.[0]);
  await expectPolled(getFirstRows).toEqual(names);
});
