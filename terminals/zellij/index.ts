import type { Batch, Driver } from '../driver.ts';
import { encodeInput } from '../keys.ts';
import { createListingDriver, prependHint } from '../listing-driver.ts';
import { getSocketFingerprint } from '../socket.ts';
import { formatLabel, normalizeScreenRows, splitIntoChunks } from '../text.ts';
import type { Input, Pane, Screen } from '../types.ts';
import { type Entry, getSession, getSocketPath, getVersion, listPanes, runAction } from './cli.ts';
import { openZellijPanes } from './open.ts';

/** Input is passed as arguments, which are limited to 128 kB each on Linux and 256 kB in total on macOS. */
const charactersPerCall = { paste: 30_000, bytes: 4000 };
/** Versions before 0.44 cannot target a pane by id. */
const oldVersionPattern = / 0\.([0-3]?\d|4[0-3])\./;

export const zellijDriver: Driver = {
  name: 'zellij',
  layouts: ['split', 'tab'],
  extraCapabilities: ['last output'],
  variables: ['ZELLIJ', 'ZELLIJ_SESSION_NAME', 'ZELLIJ_PANE_ID'],
  matchesEnvironment: (env) => Boolean(env.ZELLIJ_SESSION_NAME),
  open: openZellijPanes,

  async findPlainCommand({ env }) {
    const isOld = env.ZELLIJ_SESSION_NAME && oldVersionPattern.test(await getVersion(getSession(env)));
    return isOld ? 'zellij run --close-on-exit -- {script}' : undefined;
  },

  async probe({ env }) {
    const session = getSession(env);
    const [version] = await Promise.all([getVersion(session), listPanes(session)]);
    return `${version}, session ${session.server}`;
  },

  /** A shell pane has no command to identify it, but ids are unique for the lifetime of the session's socket. */
  async borrow(_token, { env }) {
    const session = getSession(env);
    const entry = (await listPanes(session)).find(({ id }) => String(id) === env.ZELLIJ_PANE_ID);
    const ownershipToken = `${entry?.id}-${await getSocketFingerprint(await getSocketPath(session))}`;
    return entry && { terminal: 'zellij', ...session, id: String(entry.id), ownershipToken, isBorrowed: true };
  },

  ...createListingDriver<Entry>({
    findEntries,
    getInputBlocker: (entry) => (entry.is_held ? 'exited' : undefined),
    capture: captureScreen,
    sendInput,
    setLabel: (pane, _entry, label) => runPaneCommand(pane, 'rename-pane', '--', formatLabel(label)),
    clearLabel: (pane) => runPaneCommand(pane, 'undo-rename-pane'),
    focus: (pane) => runAction(pane, ['focus-pane-id', `terminal_${pane.id}`]).catch(ignoreAlreadyFocused),
    getAttachCommand: ({ server, extra }, { env }) =>
      env.ZELLIJ_SESSION_NAME === server
        ? undefined
        : prependHint('To leave it running, detach: Ctrl-o, then d', [extra?.binary ?? 'zellij', 'attach', server]),
    close: (pane) => runPaneCommand(pane, 'close-pane'),
  }),
};

async function findEntries(panes: Batch): Promise<(Entry | undefined)[]> {
  const entries = new Map((await listPanes(panes[0])).map((entry) => [String(entry.id), entry]));
  const fingerprint =
    panes.some((pane) => pane.isBorrowed) && (await getSocketFingerprint(await getSocketPath(panes[0])));
  return panes.map(({ id, ownershipToken, isBorrowed }) => {
    const entry = entries.get(id);
    return (isBorrowed ? ownershipToken === `${id}-${fingerprint}` : entry?.terminal_command?.includes(ownershipToken))
      ? entry
      : undefined;
  });
}

function runPaneCommand(pane: Pane, command: string, ...args: string[]): Promise<string> {
  return runAction(pane, [command, '--pane-id', `terminal_${pane.id}`, ...args]);
}

function ignoreAlreadyFocused(error: Error): void {
  if (!error.message.includes('already focused')) throw error;
}

async function captureScreen(pane: Pane, entry: Entry, scrollback: number): Promise<Screen> {
  const [text, { splitWrappedLine }] = await Promise.all([
    runPaneCommand(pane, 'dump-screen', '--ansi', ...(scrollback > 0 ? ['--full'] : [])),
    import('./rows.ts'),
  ]);
  const { pane_content_columns: width, pane_content_rows: height } = entry;
  const lines = text
    .replace(/\n$/, '')
    .split('\n')
    .slice(-(height + scrollback));
  const rows = lines.flatMap((line) => splitWrappedLine(line, width));
  return { rows: normalizeScreenRows(rows, height, scrollback), width, height };
}

async function sendInput(pane: Pane, _entry: Entry, input: Input): Promise<void> {
  if ('paste' in input) {
    for (const text of splitIntoChunks(input.paste, charactersPerCall.paste))
      await runPaneCommand(pane, 'paste', '--', text);
    return;
  }
  for (const text of splitIntoChunks(encodeInput(input), charactersPerCall.bytes)) {
    await runPaneCommand(pane, 'write', ...[...Buffer.from(text)].map(String));
  }
}
