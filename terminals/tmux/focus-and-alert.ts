import type { Batch } from '../driver.ts';
import { createPaneGoneError } from '../errors.ts';
import { writeToTty } from '../run-client.ts';
import { replaceControlCharacters } from '../text.ts';
import type { Pane, TerminalContext } from '../types.ts';
import { buildConditional, buildTmuxArguments, escapeStyles, getServer, runTmux } from './client.ts';
import { findTmuxCaller } from './open.ts';
import { guardByOwnership } from './pane-options.ts';
import { buildViewerCommand, isPrivatePane } from './private-server.ts';

const messageDurationMs = '5000';
const maxAlertLength = 500;
/** True on tmux 3.2, which rejects `display -c`. There the message goes to the most recently used client. */
const lacksClientFlagFormat = '#{m:3.2*,#{version}}';

export async function focusTmuxPane(pane: Pane, { env }: TerminalContext): Promise<{ argv?: string[] }> {
  const server = getServer(pane);
  const selected = await runTmux(server, [
    guardByOwnership(pane, [
      ['select-window', '-t', pane.id],
      ['select-pane', '-t', pane.id],
      ['display', '-p', '-t', pane.id, 'selected'],
    ]),
  ]);
  if (!selected) throw createPaneGoneError('tmux');
  const caller = findTmuxCaller(env);
  const isSameServer = caller?.socket === pane.server;
  if (isSameServer && caller.target === pane.id) return {};
  if (isPrivatePane(pane)) return { argv: buildViewerCommand('visit', pane, env) };
  if (isSameServer) {
    const client = await findActiveClient(pane, caller.target);
    if (client) await runTmux(server, [['switch-client', '-c', client, '-t', pane.id]]);
    return {};
  }
  const hint = `To leave it running, press #{prefix}${caller ? ' (twice, if the outer tmux uses it too)' : ''}, then d`;
  const attach = buildTmuxArguments(server, [
    ['attach', '-t', pane.id],
    ['display', '-d', messageDurationMs, hint],
  ]);
  return { argv: ['/usr/bin/env', '-u', 'TMUX', server.binary, ...attach] };
}

export async function alertTmuxClients([pane]: Batch, text: string): Promise<void> {
  const server = getServer(pane);
  const listing = await runTmux(server, [['list-clients', '-F', '#{?client_control_mode,,#{client_tty}}']]);
  const ttys = listing.split('\n').filter(Boolean);
  if (ttys.length === 0) return;
  // tmux has no command that rings a client's bell.
  await Promise.all(ttys.map((tty) => writeToTty(tty, '\x07')));
  // The text is passed through an option so that tmux expands it neither as a format nor as a strftime pattern.
  const message = ['-d', messageDurationMs, '#{@hcom-alert}'];
  await runTmux(server, [
    ['set', '-g', '@hcom-alert', escapeStyles(replaceControlCharacters(text).slice(0, maxAlertLength))],
    buildConditional(
      pane.id,
      lacksClientFlagFormat,
      [['display', ...message]],
      ttys.map((tty) => ['display', '-c', tty, ...message]),
    ),
  ]);
}

/** Finds the most recently active client attached to the session of `target`. */
async function findActiveClient(pane: Pane, target: string): Promise<string | undefined> {
  const listing = await runTmux(getServer(pane), [
    ['list-clients', '-t', target, '-F', '#{client_activity} #{client_name}'],
  ]);
  return listing.split('\n').sort().at(-1)?.split(' ')[1];
}
