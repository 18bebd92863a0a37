import type { Driver } from '../driver.ts';
import type { Pane, PaneState } from '../types.ts';
import { buildConditional, type Command, findTmux, getServer, runTmux } from './client.ts';
import { alertTmuxClients, focusTmuxPane } from './focus-and-alert.ts';
import { borrowTmuxPane, findTmuxCaller, findVisibleTmuxCaller, openTmuxPanes } from './open.ts';
import {
  buildClearLabelCommands,
  buildLabelCommands,
  getOwnershipOption,
  guardByOwnership,
  ownershipOptions,
  toPane,
} from './pane-options.ts';
import { headlessOpener } from './private-server.ts';
import { captureScreens, sendInput } from './screen.ts';
import { describeTmux } from './version.ts';

export const tmuxDriver: Driver = {
  name: 'tmux',
  layouts: ['split', 'window'],
  extraCapabilities: ['cursor', 'last output', 'alerts', 'status options'],
  variables: ['TMUX', 'TMUX_PANE'],
  matchesEnvironment: (env) => findTmuxCaller(env) !== undefined,
  open: openTmuxPanes,
  borrow: borrowTmuxPane,
  capture: captureScreens,
  sendInput,
  focus: focusTmuxPane,
  alert: alertTmuxClients,

  async probe(terminalContext) {
    const caller = findVisibleTmuxCaller(terminalContext);
    if (!caller) return `${await headlessOpener.probe(terminalContext)}; outside tmux, its panes are hidden`;
    const server = { binary: findTmux(terminalContext.env), socket: caller.socket };
    const version = await runTmux(server, [
      ['has-session', '-t', caller.target],
      ['display', '-p', 'tmux #{version}'],
    ]).catch(({ message }: Error) => {
      throw new Error(`The tmux pane that $TMUX names cannot be reached (${message}). Unset TMUX if it is stale.`);
    });
    return `${describeTmux(server.binary, version)}, server ${caller.socket}`;
  },

  async getStates(panes) {
    const fields = `#{pane_id} #{pane_dead} #{pane_pid} #{${ownershipOptions.opened}} #{${ownershipOptions.borrowed}}`;
    const listing = await runTmux(getServer(panes[0]), [['list-panes', '-a', '-F', fields]]);
    const rows = new Map(listing.split('\n').map((line) => [line.split(' ')[0], line.split(' ')]));
    return panes.map((pane) => parsePaneState(pane, rows.get(pane.id) ?? []));
  },

  async setLabels(labels) {
    const commands = labels.map(({ pane, label }) => guardByOwnership(pane, buildLabelCommands(pane.id, label)));
    await runTmux(getServer(labels[0].pane), commands);
  },

  async close(panes) {
    const commands = panes.map((pane) => guardByOwnership(pane, buildCloseCommands(pane)));
    await runTmux(getServer(panes[0]), commands);
  },

  findStatusTarget(terminalContext) {
    const caller = findVisibleTmuxCaller(terminalContext);
    return caller && toPane({ binary: findTmux(terminalContext.env), socket: caller.socket }, caller.target, '');
  },

  async publishOptions([pane], options) {
    const commands = Object.entries(options).map(([name, value]) => ['set', '-g', name.replace(/^@?/, '@'), value]);
    await runTmux(getServer(pane), commands);
  },
};

function parsePaneState(pane: Pane, [, dead, pid, opened, borrowed]: string[]): PaneState {
  const [ownershipToken, markedPid] = (pane.isBorrowed ? borrowed : opened)?.split('-') ?? [];
  if (ownershipToken !== pane.ownershipToken) return 'gone';
  if (dead === '1') return 'exited';
  return pid === markedPid ? 'running' : 'gone';
}

function buildCloseCommands(pane: Pane): Command[] {
  if (!pane.isBorrowed) return [...buildClearLabelCommands(pane.id), ['kill-pane', '-t', pane.id]];
  return [
    ['set', '-pu', '-t', pane.id, getOwnershipOption(pane)],
    buildConditional(pane.id, `#{==:#{${ownershipOptions.opened}},}`, buildClearLabelCommands(pane.id)),
  ];
}
