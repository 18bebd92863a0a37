import type { PaneLaunch, PaneOpener } from '../driver.ts';
import { toError } from '../errors.ts';
import { type Area, placeLaunches } from '../split.ts';
import type { Pane } from '../types.ts';
import { findEntry, getServer, listPanes, runWezterm, type Server, toPane } from './cli.ts';

export const openWeztermPanes: PaneOpener['open'] = async (launches, layout, { env }) => {
  const server = getServer(env);
  const caller = env.WEZTERM_PANE ?? '';
  const focused = (await findFocusedPane(server)) ?? caller;
  const openPane = async (launch: PaneLaunch, placement: string[]): Promise<Pane> =>
    toPane(server, (await runWezterm(server, [...placement, '--', ...launch.prepareCommand()])).trim(), []);
  const spawnArgs = ['spawn', '--pane-id', caller, ...(layout === 'window' ? ['--new-window'] : [])];
  const panes = await placeLaunches(launches, layout, {
    listAreas: () => listSplittableAreas(server, caller),
    split: (launch, { id, direction }) =>
      openPane(launch, ['split-pane', '--pane-id', id, direction === 'right' ? '--right' : '--bottom']),
    openOverflow: (remaining) => Promise.all(remaining.map((launch) => openPane(launch, spawnArgs).catch(toError))),
  });
  // Opening a pane always takes focus. Restore it, because the user may be typing.
  await runWezterm(server, ['activate-pane', '--pane-id', focused]).catch(() => {});
  const entries = await listPanes(server);
  return panes.map((pane) => (pane instanceof Error ? pane : toPane(server, pane.id, entries)));
};

async function findFocusedPane(server: Server): Promise<string | undefined> {
  const listing = await runWezterm(server, ['list-clients', '--format', 'json']);
  const clients: { focused_pane_id: number | null }[] = JSON.parse(listing);
  return clients.find((client) => client.focused_pane_id !== null)?.focused_pane_id?.toString();
}

async function listSplittableAreas(server: Server, caller: string): Promise<Area[]> {
  const entries = await listPanes(server);
  const tabPanes = entries.filter(({ tab_id }) => tab_id === findEntry(entries, caller)?.tab_id);
  if (tabPanes.some((entry) => entry.is_zoomed)) return [];
  return tabPanes.map(({ pane_id, size }) => ({ id: String(pane_id), width: size.cols, height: size.rows }));
}
