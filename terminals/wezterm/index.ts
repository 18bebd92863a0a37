import type { Batch, Driver } from '../driver.ts';
import { encodeInput } from '../keys.ts';
import { createListingDriver } from '../listing-driver.ts';
import { writeToTty } from '../run-client.ts';
import { formatLabel, normalizeScreenRows, replaceControlCharacters } from '../text.ts';
import type { Pane, Screen } from '../types.ts';
import { type Entry, findEntry, getServer, listPanes, runWezterm, toPane } from './cli.ts';
import { openWeztermPanes } from './open.ts';

const listingDriver = createListingDriver<Entry>({
  findEntries,
  capture: captureScreen,
  sendInput: (pane, _entry, input) =>
    runPaneCommand(pane, 'send-text', 'paste' in input ? [] : ['--no-paste'], encodeInput(input)),
  setLabel: (pane, entry, label) => setTitle(pane, entry, formatLabel(label)),
  clearLabel: (pane, entry) => setTitle(pane, entry, ''),
  focus: (pane) => runPaneCommand(pane, 'activate-pane'),
  close: (pane) => runPaneCommand(pane, 'kill-pane'),
});

export const weztermDriver: Driver = {
  name: 'wezterm',
  layouts: ['split', 'tab', 'window'],
  extraCapabilities: ['cursor', 'alerts'],
  variables: ['WEZTERM_PANE', 'WEZTERM_UNIX_SOCKET', 'WEZTERM_EXECUTABLE', 'WEZTERM_EXECUTABLE_DIR'],
  matchesEnvironment: (env) => Boolean(env.WEZTERM_PANE),
  findPlainCommand: async ({ env }) => (env.WEZTERM_PANE ? undefined : 'wezterm start -- {script}'),
  open: openWeztermPanes,
  ...listingDriver,

  async probe({ env }) {
    const server = getServer(env);
    await listPanes(server);
    return `${server.extra?.binary}, socket ${server.server}`;
  },

  async borrow(_token, { env }) {
    const server = getServer(env);
    const pane = toPane(server, env.WEZTERM_PANE ?? '', await listPanes(server));
    return pane.ownershipToken ? { ...pane, isBorrowed: true } : undefined;
  },

  /** The cursor comes from the listing, not the text, so it is kept only if a second listing shows it unchanged. */
  async capture(panes, scrollback) {
    const screens = await listingDriver.capture(panes, scrollback);
    const entries = await findEntries(panes);
    return screens.map((screen, index) => {
      const entry = entries[index];
      if (!screen || !entry) return undefined;
      const { cursor, ...screenWithoutCursor } = screen;
      const currentCursor = getCursor(entry, screen.rows);
      return currentCursor.row === cursor?.row && currentCursor.column === cursor.column ? screen : screenWithoutCursor;
    });
  },

  async alert(panes, text) {
    const tty = (await findEntries(panes)).find((entry) => entry?.tty_name)?.tty_name;
    if (tty) await writeToTty(tty, `\x1b]777;notify;hcom;${replaceControlCharacters(text)}\x1b\\\x07`);
  },
};

async function findEntries(panes: Batch): Promise<(Entry | undefined)[]> {
  const entries = await listPanes(panes[0]);
  return panes.map(({ id, ownershipToken }) =>
    entries.find((entry) => entry.ownershipToken === ownershipToken && findEntry([entry], id)),
  );
}

function runPaneCommand(pane: Pane, command: string, args: string[] = [], input?: string): Promise<string> {
  return runWezterm(pane, [command, '--pane-id', pane.id, ...args], input);
}

async function captureScreen(pane: Pane, entry: Entry, scrollback: number): Promise<Screen> {
  const text = await runPaneCommand(pane, 'get-text', ['--escapes', `--start-line=${-scrollback}`]);
  const { rows: height, cols: width } = entry.size;
  // Each row ends in CRLF, and a reset follows the last.
  const rows = normalizeScreenRows(text.split('\r\n').slice(0, -1), height, scrollback);
  return { rows, width, height, cursor: getCursor(entry, rows), title: entry.title };
}

function getCursor(
  { size, cursor_x, cursor_y, cursor_visibility }: Entry,
  rows: readonly string[],
): NonNullable<Screen['cursor']> {
  return { row: rows.length - size.rows + cursor_y, column: cursor_x, isVisible: cursor_visibility === 'Visible' };
}

/** The CLI can set only tab titles. A pane that shares its tab gets an OSC 2 sequence written to its tty. */
async function setTitle(pane: Pane, { isAloneInTab, tty_name }: Entry, title: string): Promise<void> {
  if (isAloneInTab && !pane.isBorrowed) await runPaneCommand(pane, 'set-tab-title', ['--', title]);
  else if (tty_name) await writeToTty(tty_name, `\x1b]2;${title}\x1b\\`);
}
