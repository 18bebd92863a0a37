import type { Driver } from '../driver.ts';
import { encodeInput } from '../keys.ts';
import { createListingDriver, prependHint } from '../listing-driver.ts';
import { formatLabel, normalizeScreenRows, replaceControlCharacters, splitIntoChunks } from '../text.ts';
import type { Input, Label, Pane, Screen } from '../types.ts';
import { callHerdr, getSocketPath, type PaneInfo, toPane } from './api.ts';
import { findCallerPane, openHerdrPanes } from './open.ts';

/** A request is limited to 1 MiB, and JSON encodes a character in up to six bytes. */
const charactersPerRequest = 160_000;
const maxCaptureLines = 1000;
/** herdr ignores reports for a known agent type unless it detected that agent itself, so `agent` is `hcom`. */
const reporter = { source: 'hcom', agent: 'hcom' };
const herdrStates = { starting: 'unknown', idle: 'idle', working: 'working', blocked: 'blocked' };

export const herdrDriver: Driver = {
  name: 'herdr',
  layouts: ['split', 'tab'],
  extraCapabilities: ['alerts', 'agent state'],
  variables: [
    'HERDR_ENV',
    'HERDR_SOCKET_PATH',
    'HERDR_BIN_PATH',
    'HERDR_WORKSPACE_ID',
    'HERDR_TAB_ID',
    'HERDR_PANE_ID',
  ],
  matchesEnvironment: (env) => Boolean(env.HERDR_PANE_ID),
  open: openHerdrPanes,

  async probe({ env }) {
    const { version } = await callHerdr(getSocketPath(env), 'ping').catch((error: Error) => {
      throw new Error(`${error.message} Start herdr, or set HERDR_SOCKET_PATH.`);
    });
    return `herdr ${version}, socket ${getSocketPath(env)}`;
  },

  async borrow(_token, { env }) {
    const info = await findCallerPane(env);
    return info && { ...toPane(getSocketPath(env), info), isBorrowed: true, extra: { label: info.label ?? '' } };
  },

  async alert([{ server }], text) {
    await callHerdr(server, 'notification.show', {
      title: 'hcom',
      body: replaceControlCharacters(text),
      sound: 'request',
    });
  },

  ...createListingDriver<PaneInfo>({
    async findEntries(panes) {
      const listing = await callHerdr(panes[0].server, 'pane.list');
      const byTerminal = new Map(listing.panes.map((info) => [info.terminal_id, info]));
      return panes.map(({ ownershipToken }) => byTerminal.get(ownershipToken));
    },
    // A capture returns the viewport, which shows old output while the user is scrolled back.
    getInputBlocker: ({ scroll }) => (scroll?.offset_from_bottom ? 'copy-mode' : undefined),
    capture: captureScreen,
    sendInput,
    setLabel,
    clearLabel,
    focus: ({ server }, { pane_id }) => callHerdr(server, 'pane.focus', { pane_id }),
    getAttachCommand: ({ server }, { env }) =>
      env.HERDR_SOCKET_PATH === server && env.HERDR_PANE_ID
        ? undefined
        : prependHint('To leave it running, detach: Ctrl-b, then q', ['env', `HERDR_SOCKET_PATH=${server}`, 'herdr']),
    close: ({ server }, { pane_id }) => callHerdr(server, 'pane.close', { pane_id }),
  }),
};

async function captureScreen({ server }: Pane, info: PaneInfo, scrollback: number): Promise<Screen> {
  const { pane_id } = info;
  const { layout } = await callHerdr(server, 'pane.layout', { pane_id });
  const rect = layout.panes.find((entry) => entry.pane_id === pane_id)?.rect ?? { width: 0, height: 0 };
  const height = info.scroll?.viewport_rows ?? rect.height;
  const range =
    scrollback > 0
      ? { source: 'recent', lines: Math.min(height + scrollback, maxCaptureLines) }
      : { source: 'visible' };
  // With `format: 'text'`, herdr would fetch the history by scrolling the program.
  const { read } = await callHerdr(server, 'pane.read', { pane_id, ...range, format: 'ansi', strip_ansi: false });
  const rows = normalizeScreenRows(read.text.replace(/\n$/, '').split('\n'), height, scrollback);
  return { rows, width: rect.width, height, ...(info.terminal_title && { title: info.terminal_title }) };
}

async function sendInput({ server }: Pane, { pane_id }: PaneInfo, input: Input): Promise<void> {
  const method = 'paste' in input ? 'pane.send_input' : 'pane.send_text';
  for (const text of splitIntoChunks(encodeInput(input), charactersPerRequest))
    await callHerdr(server, method, { pane_id, text });
}

async function setLabel({ server }: Pane, { pane_id }: PaneInfo, label: Label): Promise<void> {
  const name = replaceControlCharacters(label.name);
  await callHerdr(server, 'pane.rename', { pane_id, label: name });
  await callHerdr(server, 'pane.report_agent', {
    pane_id,
    ...reporter,
    state: herdrStates[label.state ?? 'starting'],
  });
  await callHerdr(server, 'pane.report_metadata', {
    pane_id,
    source: 'hcom',
    display_agent: name,
    title: formatLabel(label),
  });
}

async function clearLabel({ server, extra }: Pane, { pane_id }: PaneInfo): Promise<void> {
  await callHerdr(server, 'pane.rename', { pane_id, label: extra?.label || null });
  await callHerdr(server, 'pane.report_metadata', {
    pane_id,
    source: 'hcom',
    clear_display_agent: true,
    clear_title: true,
  });
  await callHerdr(server, 'pane.release_agent', { pane_id, ...reporter });
}
