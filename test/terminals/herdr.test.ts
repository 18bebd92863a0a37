import { expect, test } from 'vitest';
import { alertUser, capturePanes, getPaneStates, labelPanes, sendPaneInput } from '../../terminals/index.ts';
import { HerdrFixture } from './harness/herdr.ts';
import { expectInput, openProbe, startTerminalFixture } from './harness/index.ts';
import { shouldUseRealTerminal } from './harness/terminal-fixture.ts';

async function startWithSecondWorkspace() {
  const fixture = await startTerminalFixture(new HerdrFixture());
  const { workspace } = await fixture.call('workspace.create', { focus: true });
  const moveToSecondWorkspace = (pane_id) =>
    fixture.call('pane.move', { pane_id, destination: { type: 'new_tab', workspace_id: workspace.workspace_id } });
  return { fixture, second: workspace.workspace_id, moveToSecondWorkspace };
}

const getWorkspaceId = async (fixture, { pane }) => (await fixture.getPaneInfo(pane.id)).workspace_id;

test("opens in the caller's workspace regardless of focus, unless HERDR_WORKSPACE_ID selects another", async () => {
  const { fixture, second } = await startWithSecondWorkspace();
  const { env } = fixture.terminalContext;
  expect(await getWorkspaceId(fixture, await openProbe(fixture, { preset: 'herdr-tab' }))).toBe(env.HERDR_WORKSPACE_ID);
  env.HERDR_WORKSPACE_ID = second;
  expect(await getWorkspaceId(fixture, await openProbe(fixture))).toBe(second);
  env.HERDR_WORKSPACE_ID = 'w99';
  await expect(openProbe(fixture)).rejects.toThrow('w99');
});

test('tracks a pane and a caller that moved to another workspace', async () => {
  const { fixture, second, moveToSecondWorkspace } = await startWithSecondWorkspace();
  const probe = await openProbe(fixture);
  await moveToSecondWorkspace(probe.pane.id);
  expect((await fixture.getPaneInfo(probe.pane.id)).pane_id).not.toBe(probe.pane.id);
  expect(await getPaneStates([probe.pane])).toEqual(['running']);
  await sendPaneInput(probe.pane, { raw: 'found' });
  await expectInput(probe, 'found');

  await moveToSecondWorkspace(fixture.terminalContext.env.HERDR_PANE_ID);
  expect(await getWorkspaceId(fixture, await openProbe(fixture))).toBe(second);
});

test('reports name and state', async () => {
  const fixture = await startTerminalFixture(new HerdrFixture());
  const { pane } = await openProbe(fixture);
  await labelPanes([{ pane, label: { name: 'coder-hera', state: 'working', unread: 0 } }]);
  expect(await fixture.getPaneInfo(pane.id)).toMatchObject({
    label: 'coder-hera',
    display_agent: 'coder-hera',
    agent_status: 'working',
  });
});

// Only the fake supports scrolling and request inspection.
test.skipIf(shouldUseRealTerminal('herdr'))(
  'batches listings and alerts into one request each, and sends no input to a scrolled pane',
  async () => {
    const fixture = await startTerminalFixture(new HerdrFixture());
    const panes = [(await openProbe(fixture)).pane, (await openProbe(fixture)).pane];
    const before = fixture.fake.requests.length;
    await getPaneStates(panes);
    await alertUser(panes, 'look');
    expect(fixture.fake.requests.slice(before).map(({ method }) => method)).toEqual(['pane.list', 'notification.show']);

    fixture.fake.panes.at(-1).scrolledBy = 5;
    expect(await capturePanes([panes[1]])).toMatchObject([{ inputBlocker: 'copy-mode' }]);
    expect(await sendPaneInput(panes[1], { key: 'Enter' })).toBe(false);
  },
);
