import type { PaneLaunch, PaneOpener } from '../driver.ts';
import { toError } from '../errors.ts';
import { type Area, placeLaunches } from '../split.ts';
import type { Pane } from '../types.ts';
import { getSession, listPanes, runAction, type Session } from './cli.ts';

export const openZellijPanes: PaneOpener['open'] = async (launches, layout, { env }) => {
  const session = getSession(env);
  const caller = env.ZELLIJ_PANE_ID ?? '';
  const focused = /terminal_\d+/.exec(await runAction(session, ['list-clients']))?.[0];
  const openPane = async (launch: PaneLaunch, placement: string[], sourcePaneId: string): Promise<Pane> => {
    await runAction(session, [...placement, `--name=${launch.title}`, '--', ...launch.prepareCommand()], sourcePaneId);
    return { terminal: 'zellij', ...session, id: '', ownershipToken: launch.token };
  };
  const panes = await placeLaunches(launches, layout, {
    listAreas: () => listSplittableAreas(session, caller),
    split: (launch, { id, direction }) =>
      openPane(launch, ['new-pane', '--near-current-pane', '--direction', direction], id),
    async openOverflow(remaining) {
      const tabs: (Pane | Error)[] = [];
      for (const launch of remaining) tabs.push(await openPane(launch, ['new-tab'], caller).catch(toError));
      return tabs;
    },
  });
  // Opening a pane takes focus. Restoring it requires 0.44.1 or later.
  if (focused) await runAction(session, ['focus-pane-id', focused]).catch(() => {});
  // `new-tab` prints the tab id, not the pane id, so each pane is identified by the launch file name in its command.
  const entries = await listPanes(session);
  return panes.map((pane) => {
    if (pane instanceof Error) return pane;
    const entry = entries.find(({ terminal_command }) => terminal_command?.includes(pane.ownershipToken));
    return entry ? { ...pane, id: String(entry.id) } : new Error('Zellij did not open a pane. Close some and retry.');
  });
};

async function listSplittableAreas(session: Session, caller: string): Promise<Area[]> {
  const tiled = (await listPanes(session)).filter((entry) => !entry.is_floating && !entry.is_suppressed);
  const tabPanes = tiled.filter(({ tab_id }) => tab_id === tiled.find(({ id }) => String(id) === caller)?.tab_id);
  if (tabPanes.some((entry) => entry.is_fullscreen)) return [];
  return tabPanes.map((entry) => ({
    id: String(entry.id),
    width: entry.pane_content_columns - 1,
    height: entry.pane_content_rows,
  }));
}
