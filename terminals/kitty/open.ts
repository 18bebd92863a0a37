import type { Environment } from '../../src/lib/process/environment.ts';
import type { PaneLaunch, PaneOpener } from '../driver.ts';
import { toError } from '../errors.ts';
import { type Area, placeLaunches, type Split } from '../split.ts';
import type { Pane } from '../types.ts';
import { listWindows, type Request, remoteControlHint, sendRequests, toPane } from './remote.ts';

interface Tab {
  readonly id: number;
  readonly layout: string;
  readonly windows: readonly { id: number; columns: number; lines: number }[];
}

/**
 * kitty closes a window once no process has its tty open. This command keeps the tty open for 30 s, so the output of a
 * program that fails at startup can be captured. It exits as soon as the window is closed.
 */
const keepOpenCommand = [
  '/bin/sh',
  '-c',
  'trap "" HUP; (i=0; while [ -t 1 ] && [ $((i+=1)) -le 30 ]; do sleep 1; done) &',
];

/** Small enough for kitty to respond within `responseTimeoutMs`. */
const launchBatchSize = 10;

/** Per kitty layout: the split direction of a tab's second window, and of later windows. */
const splitDirectionsByLayout: Readonly<Record<string, readonly [Split['direction'], Split['direction']]>> = {
  fat: ['down', 'right'],
  tall: ['right', 'down'],
  grid: ['right', 'down'],
  vertical: ['down', 'down'],
  horizontal: ['right', 'right'],
};

export function getListenAddress(env: Environment): string {
  if (env.KITTY_LISTEN_ON) return env.KITTY_LISTEN_ON;
  if (env.KITTY_WINDOW_ID) throw new Error(`kitty's remote control is off. ${remoteControlHint}`);
  throw new Error('Not inside kitty. Start it, or choose another terminal.');
}

export const openKittyPanes: PaneOpener['open'] = async (launches, layout, { env }) => {
  const server = getListenAddress(env);
  let tab: Tab | undefined;
  const findTab = async (): Promise<Tab | undefined> => {
    const osWindows: { tabs: Tab[] }[] = JSON.parse(await sendRequests(server, { cmd: 'ls', payload: {} }));
    const tabs = osWindows.flatMap((osWindow) => osWindow.tabs);
    tab = tabs.find(({ windows }) => windows.some(({ id }) => String(id) === env.KITTY_WINDOW_ID));
    return tab;
  };
  /** Sends one batch in which only the last request has a response, so kitty does not repaint after each window. */
  const launchWindows = async (batch: readonly PaneLaunch[], placement: object): Promise<Pane[]> => {
    // Match by tab id: kitty would resolve a window id to a tab with the same number first.
    const requests = batch.map((launch) => buildLaunchRequest(launch, { ...placement, match: tab && `id:${tab.id}` }));
    await sendRequests(server, ...requests.slice(0, -1).map(disableResponse), ...requests.slice(-1));
    return batch.map(({ token }) => ({ terminal: 'kitty', server, id: '', ownershipToken: token }));
  };
  const panes = await placeLaunches(launches, layout, {
    listAreas: async () => listSplittableAreas(await findTab()),
    async split(launch, { direction }) {
      const location = tab?.layout === 'splits' ? toSplitLocation(direction) : 'last';
      return (await launchWindows([launch], { type: 'window', location }))[0] as Pane;
    },
    async openOverflow(remaining) {
      if (!tab) await findTab();
      const opened: (Pane | Error)[] = [];
      while (opened.length < remaining.length) {
        const batch = remaining.slice(opened.length, opened.length + launchBatchSize);
        const placement = { type: layout === 'window' ? 'os-window' : 'tab' };
        opened.push(...(await launchWindows(batch, placement).catch((error) => batch.map(() => toError(error)))));
      }
      return opened;
    },
  });
  // Each window is identified by the launch file name in its argv.
  const windows = await listWindows(server);
  return panes.map((pane) => {
    if (pane instanceof Error) return pane;
    const window = windows.find(({ argv }) => argv.some((word) => word.endsWith(pane.ownershipToken)));
    return window
      ? toPane(server, String(window.id), windows)
      : new Error('kitty did not open a window for the program.');
  });
};

function buildLaunchRequest(launch: PaneLaunch, placement: object): Request {
  const payload = {
    ...placement,
    args: launch.prepareCommand(keepOpenCommand),
    window_title: launch.title,
    keep_focus: true,
  };
  return { cmd: 'launch', payload };
}

function disableResponse(request: Request): Request {
  return { ...request, no_response: true };
}

/** kitty's layout decides which window shrinks, so the smallest window must be large enough to split. */
function listSplittableAreas(tab: Tab | undefined): Area[] {
  if (!tab || tab.layout === 'stack') return [];
  const width = Math.min(...tab.windows.map(({ columns }) => columns));
  const height = Math.min(...tab.windows.map(({ lines }) => lines));
  return [
    {
      id: String(tab.id),
      width,
      height,
      forcedDirection: splitDirectionsByLayout[tab.layout]?.[tab.windows.length > 1 ? 1 : 0],
    },
  ];
}

function toSplitLocation(direction: Split['direction']): string {
  return direction === 'right' ? 'vsplit' : 'hsplit';
}
