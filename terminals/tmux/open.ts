import type { Environment } from '../../src/lib/process/environment.ts';
import type { Layout, PaneLaunch } from '../driver.ts';
import { type Area, placeLaunches } from '../split.ts';
import type { Pane, TerminalContext } from '../types.ts';
import { escapeFormat, findTmux, runTmux, type Server } from './client.ts';
import { createPanes } from './create.ts';
import { buildBorderCommands, buildMarkCommands, ownershipOptions, toPane } from './pane-options.ts';
import { getPrivateSocketPath, headlessOpener } from './private-server.ts';

/** The caller's location in tmux. */
export interface TmuxCaller {
  readonly socket: string;
  /** The caller's pane id, or its session for a popup or key binding, which has no pane. */
  readonly target: string;
}

export function findTmuxCaller({ TMUX, TMUX_PANE }: Environment): TmuxCaller | undefined {
  const [, socket, session] = /^(.+),\d+,(-?\d+)$/.exec(TMUX ?? '') ?? [];
  return socket ? { socket, target: TMUX_PANE || `$${session}:` } : undefined;
}

/** Excludes the private server: it has no prefix key, so the user could not switch to a second pane. */
export function findVisibleTmuxCaller({ env, runDirectory }: TerminalContext): TmuxCaller | undefined {
  const caller = findTmuxCaller(env);
  return caller?.socket === getPrivateSocketPath(runDirectory) ? undefined : caller;
}

export async function openTmuxPanes(
  launches: readonly PaneLaunch[],
  layout: Layout,
  terminalContext: TerminalContext,
): Promise<(Pane | Error)[]> {
  const caller = findVisibleTmuxCaller(terminalContext);
  if (!caller) return headlessOpener.open(launches, layout, terminalContext);
  const server = { binary: findTmux(terminalContext.env), socket: caller.socket };
  let session = '';
  const listAreas = async (): Promise<Area[]> => {
    const window = await inspectWindow(server, caller.target);
    session = window.session;
    return window.areas;
  };
  const panes = await placeLaunches(launches, layout, {
    listAreas,
    async split(launch, { id, direction }) {
      const placement = ['split-window', direction === 'right' ? '-h' : '-v', '-t', id];
      const [pane] = await createPanes(server, [launch], () => [...placement, '-c', escapeFormat(launch.directory)]);
      if (!pane || pane instanceof Error) throw pane;
      return pane;
    },
    async openOverflow(remaining) {
      if (!session) await listAreas();
      return createPanes(server, remaining, ({ title, directory }) => [
        ...['new-window', '-t', `${session}:`],
        ...['-n', escapeFormat(title.replaceAll('#[', '# [')), '-c', escapeFormat(directory)],
      ]);
    },
  });
  const borders = panes.flatMap((pane) => (pane instanceof Error ? [] : buildBorderCommands(pane.id)));
  // Fails for a pane whose program has already exited, which needs no border.
  await runTmux(server, borders).catch(() => {});
  return panes;
}

export async function borrowTmuxPane(token: string, terminalContext: TerminalContext): Promise<Pane | undefined> {
  const { env } = terminalContext;
  const caller = findTmuxCaller(env);
  if (!caller || !env.TMUX_PANE) return undefined;
  const server = { binary: findTmux(env), socket: caller.socket };
  const border = findVisibleTmuxCaller(terminalContext) ? buildBorderCommands(caller.target) : [];
  await runTmux(server, [...buildMarkCommands(caller.target, ownershipOptions.borrowed, token), ...border]);
  return { ...toPane(server, caller.target, token), isBorrowed: true };
}

/** Only the caller's pane and panes opened by hcom are splittable. A zoomed window misreports sizes, so has none. */
async function inspectWindow(server: Server, target: string): Promise<{ session: string; areas: Area[] }> {
  const fields = `#{pane_id} #{pane_width} #{pane_height} #{window_zoomed_flag} #{${ownershipOptions.opened}}`;
  const output = await runTmux(server, [
    ['display', '-p', '-t', target, '#{session_id} #{pane_id}'],
    ['list-panes', '-t', target, '-F', fields],
  ]);
  const [[session = '', callerPaneId] = [], ...panes] = output.split('\n').map((line) => line.split(' '));
  const areas = panes
    .filter(([id, , , zoomed, ownershipToken]) => zoomed === '0' && (id === callerPaneId || ownershipToken))
    .map(([id = '', width, height]) => ({ id, width: Number(width), height: Number(height) }));
  return { session, areas };
}
