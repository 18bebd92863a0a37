import type { Environment } from '../../src/lib/process/environment.ts';
import type { PaneLaunch, PaneOpener } from '../driver.ts';
import { recoverIfGone, toError } from '../errors.ts';
import { type Area, placeLaunches } from '../split.ts';
import type { Pane } from '../types.ts';
import { callHerdr, getSocketPath, type PaneInfo, toPane } from './api.ts';

export const openHerdrPanes: PaneOpener['open'] = async (launches, layout, { env }) => {
  const server = getSocketPath(env);
  const caller = await findCallerPane(env);
  const workspace = findRequestedWorkspace(env) ?? caller?.workspace_id ?? env.HERDR_WORKSPACE_ID;
  const openTab = async (launch: PaneLaunch): Promise<Pane> => {
    const root = { type: 'pane', command: launch.prepareCommand(), cwd: launch.directory, label: launch.title };
    const params = { workspace_id: workspace, tab_label: launch.title, focus: false, root };
    const { pane_id } = (await callHerdr(server, 'layout.apply', params)).layout.root;
    const opened = await callHerdr(server, 'pane.get', { pane_id }).catch(recoverIfGone(undefined));
    return toPane(server, opened?.pane ?? { pane_id, terminal_id: '' });
  };
  return placeLaunches(launches, layout, {
    listAreas: async () => (caller && caller.workspace_id === workspace ? listSplittableAreas(server, caller) : []),
    // herdr's split command can only start a shell, so open a tab with the command and move its pane.
    async split(launch, { id, direction }) {
      const pane = await openTab(launch);
      const destination = { type: 'tab', tab_id: caller?.tab_id, target_pane_id: id, split: direction };
      // If the move fails, the pane remains usable in its own tab.
      await callHerdr(server, 'pane.move', { pane_id: pane.id, destination, focus: false }).catch(() => {});
      return pane;
    },
    openOverflow: (remaining) => Promise.all(remaining.map((launch) => openTab(launch).catch(toError))),
  });
};

export async function findCallerPane(env: Environment): Promise<PaneInfo | undefined> {
  if (!env.HERDR_PANE_ID) return undefined;
  const found = await callHerdr(getSocketPath(env), 'pane.get', { pane_id: env.HERDR_PANE_ID }).catch(
    recoverIfGone(undefined),
  );
  return found?.pane;
}

/**
 * Both variables become stale when a pane moves, so `HERDR_WORKSPACE_ID` counts as an explicit request only if it
 * differs from the workspace prefix of `HERDR_PANE_ID`.
 */
function findRequestedWorkspace({
  HERDR_WORKSPACE_ID: workspace,
  HERDR_PANE_ID: pane,
}: Environment): string | undefined {
  return workspace && !pane?.startsWith(`${workspace}:`) ? workspace : undefined;
}

async function listSplittableAreas(server: string, { pane_id }: PaneInfo): Promise<Area[]> {
  const { layout } = await callHerdr(server, 'pane.layout', { pane_id });
  return layout.zoomed ? [] : layout.panes.map(({ pane_id: id, rect }) => ({ id, ...rect }));
}
