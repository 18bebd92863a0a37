import { getDisplayName } from '../../core/agents/names.ts';
import type { Dashboard } from './dashboard.ts';
import { HelpDialog } from './dialogs/help.ts';
import { KillDialog } from './dialogs/kill.ts';
import { SearchDialog } from './dialogs/search.ts';
import { SpawnDialog } from './dialogs/spawn.ts';
import { TypingDialog } from './dialogs/typing.ts';
import { WriteDialog } from './dialogs/write.ts';
import type { Hint } from './views/theme.ts';

export interface KeyBinding {
  /** Handlers by `Key.name`. */
  readonly actions: Readonly<Record<string, Action>>;
  readonly hint: Hint;
}

type Action = (dashboard: Dashboard) => unknown;

const pageSize = 10;

const createMoveAction =
  (offset: number): Action =>
  ({ viewState }) =>
    viewState.moveSelection(offset);
const createScrollAction =
  (offset: number): Action =>
  ({ viewState }) =>
    viewState.scroll(offset);
const createBinding = (keys: string, description: string, actions: KeyBinding['actions']): KeyBinding => ({
  actions,
  hint: [keys, description],
});

// biome-ignore format: a table reads best with a row per line
const keyBindings: readonly KeyBinding[] = [
  createBinding('↑ ↓ k j', 'choose an agent', { Up: createMoveAction(-1), k: createMoveAction(-1), Down: createMoveAction(1), j: createMoveAction(1) }),
  createBinding('Home End', 'first, last agent', { Home: createMoveAction(-Infinity), End: createMoveAction(Infinity) }),
  createBinding('g', 'next waiting', { g: selectNextWaitingAgent }),
  createBinding('Enter', 'go to its pane', { Enter: (dashboard) => dashboard.focusSelectedPane() }),
  createBinding('i', 'type into it', { i: openTypingDialog }),
  createBinding('e @', 'write to it / any', { e: openWriteDialog, '@': (dashboard) => dashboard.openDialog((context) => new WriteDialog(context, {})) }),
  createBinding('a', 'spawn agents', { a: openSpawnDialog, A: openSpawnDialog }),
  createBinding('K', 'kill agent or tag', { K: (dashboard) => dashboard.openDialog((context) => new KillDialog(context, dashboard.viewState.selected?.agent.name)) }),
  createBinding('z', 'zoom the tab', { z: ({ viewState }) => { viewState.isZoomed = !viewState.isZoomed; } }),
  createBinding('q', 'quit', { q: ({ host }) => host.quit(), 'C-c': ({ host }) => host.quit() }),
  createBinding('Tab ← →', 'change tab', { Tab: ({ viewState }) => viewState.cycleTab(1), Right: ({ viewState }) => viewState.cycleTab(1), BTab: ({ viewState }) => viewState.cycleTab(-1), Left: ({ viewState }) => viewState.cycleTab(-1) }),
  createBinding('[ ]', 'scroll, mark', { '[': createScrollAction(-1), ']': createScrollAction(1) }),
  createBinding('PgUp PgDn', 'scroll by ten', { PageUp: createScrollAction(-pageSize), PageDown: createScrollAction(pageSize) }),
  createBinding('/', 'search messages', { '/': (dashboard) => dashboard.openDialog((context) => new SearchDialog(context, dashboard.viewState)) }),
  createBinding('f', "this agent's mail", { f: ({ viewState }) => viewState.applyFilter({ agent: viewState.filter.agent ? undefined : viewState.selected?.agent.name }) }),
  createBinding('t', "thread of marked", { t: toggleThreadFilter }),
  createBinding('r', 'reply to marked', { r: openReplyDialog }),
  createBinding('Esc', 'undo filter', { Escape: (dashboard) => dashboard.handleEscape() }),
  createBinding('?', 'these keys', { '?': (dashboard) => dashboard.openDialog((context) => new HelpDialog(context, keyBindings.map(({ hint }) => hint))) }),
];

export function runKeyBinding(dashboard: Dashboard, keyName: string): void {
  keyBindings.find(({ actions }) => Object.hasOwn(actions, keyName))?.actions[keyName]?.(dashboard);
}

function selectNextWaitingAgent(dashboard: Dashboard): void {
  const { queryCache, viewState } = dashboard;
  const names = queryCache.agents.filter(({ pendingAction }) => pendingAction).map(({ agent }) => agent.name);
  if (names.length === 0) dashboard.showNotice('Nobody is waiting for you.');
  else viewState.selectAgent(names[(names.indexOf(viewState.selected?.agent.name ?? '') + 1) % names.length]);
}

function openTypingDialog(dashboard: Dashboard): void {
  const agent = dashboard.findSelectedAgentWithPane();
  if (!agent) return;
  dashboard.viewState.openTab('Screen');
  dashboard.openDialog((context) => new TypingDialog(context, agent, dashboard.screenPoller));
}

function openWriteDialog(dashboard: Dashboard): void {
  const agent = dashboard.viewState.selected?.agent;
  dashboard.openDialog((context) => new WriteDialog(context, { initialText: agent && `@${getDisplayName(agent)} ` }));
}

function openSpawnDialog(dashboard: Dashboard): void {
  dashboard.openDialog((context) => new SpawnDialog(context, dashboard.options.tool));
}

function openReplyDialog(dashboard: Dashboard): void {
  const replyTo = dashboard.viewState.markedMessage;
  if (replyTo) dashboard.openDialog((context) => new WriteDialog(context, { replyTo }));
  else promptToMarkMessage(dashboard);
}

/** For a message without a named thread, filters by its reply chain. */
function toggleThreadFilter(dashboard: Dashboard): void {
  const { queryCache, viewState } = dashboard;
  const { markedMessage } = viewState;
  if (!markedMessage) promptToMarkMessage(dashboard);
  else if (viewState.filter.thread) viewState.applyFilter({ thread: undefined });
  else
    viewState.applyFilter({
      thread: markedMessage.data.thread ?? queryCache.findRootMessage(markedMessage).id,
      text: undefined,
      agent: undefined,
    });
}

function promptToMarkMessage(dashboard: Dashboard): void {
  dashboard.viewState.openTab('Messages');
  dashboard.showNotice('Mark a message with [ and ], then press the key again.');
}
