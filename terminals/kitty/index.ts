import { isPidInUse } from '../../src/lib/process/process-table.ts';
import type { Batch, Driver } from '../driver.ts';
import { encodeInput } from '../keys.ts';
import { createListingDriver } from '../listing-driver.ts';
import { formatLabel, normalizeScreenRows, splitIntoChunks } from '../text.ts';
import type { Input, Pane, Screen } from '../types.ts';
import { getListenAddress, openKittyPanes } from './open.ts';
import {
  buildKittenRequest,
  buildWindowMatch,
  listWindows,
  type Request,
  sendRequests,
  toPane,
  type Window,
} from './remote.ts';

/** kitty closes the connection on a request of 64 kB or more. */
const charactersPerRequest = 8000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: kitty reports the cursor as escape sequences
const cursorReportPattern = /^\x1b\[\?25([hl])\x1b\[(\d+);(\d+)H/;

export const kittyDriver: Driver = {
  name: 'kitty',
  layouts: ['split', 'tab', 'window'],
  extraCapabilities: ['cursor', 'last output', 'bell'],
  variables: ['KITTY_WINDOW_ID', 'KITTY_LISTEN_ON', 'KITTY_PID', 'KITTY_PUBLIC_KEY', 'KITTY_INSTALLATION_DIR'],
  matchesEnvironment: (env) => Boolean(env.KITTY_WINDOW_ID),
  findPlainCommand: async ({ env }) => (env.KITTY_WINDOW_ID || env.KITTY_LISTEN_ON ? undefined : 'kitty {script}'),
  open: openKittyPanes,

  async probe({ env }) {
    await listWindows(getListenAddress(env));
    return `remote control at ${getListenAddress(env)}`;
  },

  async borrow(_token, { env }) {
    const pane = toPane(getListenAddress(env), env.KITTY_WINDOW_ID ?? '', await listWindows(getListenAddress(env)));
    return pane.ownershipToken ? { ...pane, isBorrowed: true } : undefined;
  },

  async alert(panes) {
    const window = (await findWindows(panes)).find(Boolean);
    if (window) await sendRequests(panes[0].server, buildKittenRequest(buildWindowMatch(window), 'bell'));
  },

  ...createListingDriver<Window>({
    findEntries: findWindows,
    getInputBlocker: ({ pid }) => (isPidInUse(pid) ? undefined : 'exited'),
    capture: captureScreen,
    sendInput,
    setLabel: (pane, window, label) => runPaneCommand(pane, window, 'set-window-title', { title: formatLabel(label) }),
    clearLabel: (pane, window) => runPaneCommand(pane, window, 'set-window-title'),
    focus: (pane, window) => runPaneCommand(pane, window, 'focus-window'),
    close: (pane, window) => runPaneCommand(pane, window, 'close-window'),
  }),
};

async function findWindows(panes: Batch, scrollback?: number): Promise<(Window | undefined)[]> {
  const captureArgs =
    scrollback === undefined ? [] : [scrollback > 0 ? 'history' : 'screen', ...panes.map(({ id }) => id)];
  const windows = new Map(
    (await listWindows(panes[0].server, captureArgs)).map((window) => [String(window.id), window]),
  );
  return panes.map(({ id, ownershipToken }) =>
    windows.get(id)?.ownershipToken === ownershipToken ? windows.get(id) : undefined,
  );
}

function runPaneCommand(pane: Pane, window: Window, cmd: string, payload: object = {}): Promise<string> {
  return sendRequests(pane.server, { cmd, payload: { ...payload, match: buildWindowMatch(window) } });
}

async function captureScreen(_pane: Pane, { text, width, height, title }: Window, scrollback: number): Promise<Screen> {
  const end = text.lastIndexOf('\x1b[?25');
  const [, visibility, row, column] = cursorReportPattern.exec(text.slice(end)) ?? [];
  // With wrap markers, every row ends in CR, and an LF follows unless the row wraps.
  const rows = normalizeScreenRows(text.slice(0, end).split('\r').slice(0, -1), height, scrollback);
  const cursor = {
    row: rows.length - height + Number(row) - 1,
    column: Number(column) - 1,
    isVisible: visibility === 'h',
  };
  return { rows, width, height, cursor, title };
}

async function sendInput(pane: Pane, window: Window, input: Input): Promise<void> {
  const bytes = 'paste' in input && window.isBracketedPaste ? `\x1b[200~${input.paste}\x1b[201~` : encodeInput(input);
  const match = buildWindowMatch(window);
  for (const chunk of splitIntoChunks(bytes, charactersPerRequest)) {
    const data = `base64:${Buffer.from(chunk).toString('base64')}`;
    const sendRequest: Request = { cmd: 'send-text', payload: { data, match }, no_response: true };
    // `send-text` has no response, so it is followed by `get-text`, which fails if the window is closed.
    await sendRequests(pane.server, sendRequest, { cmd: 'get-text', payload: { match, extent: 'selection' } });
  }
}
