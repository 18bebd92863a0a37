import { join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import type { PaneLaunch, PaneOpener } from '../driver.ts';
import { GoneError } from '../errors.ts';
import { memoizePerContext } from '../memoize.ts';
import { findBash, resolveBundledFile } from '../programs.ts';
import type { Pane, TerminalContext } from '../types.ts';
import { findTmux, getServer, type Server } from './client.ts';
import { createPanes } from './create.ts';
import { describeInstalledTmux } from './version.ts';

/** The limit on macOS, the lowest of the supported platforms. */
const maxSocketPathBytes = 103;

/** Opens hidden panes in hcom's private tmux server. */
export const headlessOpener: PaneOpener = {
  probe: memoizePerContext(async (terminalContext) =>
    describeInstalledTmux(getPrivateServer(terminalContext).binary, terminalContext.runDirectory),
  ),

  async open(launches, _layout, terminalContext) {
    const panes = await createSessions(launches, terminalContext);
    // The server exits with its last session and rejects calls that arrive during shutdown, so retry once.
    const wasServerExiting = panes.every((pane) => pane instanceof GoneError);
    return wasServerExiting ? createSessions(launches, terminalContext) : panes;
  },
};

export function getPrivateSocketPath(runDirectory: string): string {
  return join(runDirectory, 'tmux.sock');
}

export function isPrivatePane(pane: Pane): boolean {
  return pane.extra?.session !== undefined;
}

/** Builds the argv that attaches the current terminal to a private pane. See `viewer.sh` for `role`. */
export function buildViewerCommand(role: 'own' | 'visit', pane: Pane, env: Environment): string[] {
  const { binary, socket } = getServer(pane);
  return [findBash(env), '-p', resolveBundledFile('tmux/viewer.sh'), role, binary, socket, pane.extra?.session ?? ''];
}

function getPrivateServer({ env, runDirectory }: TerminalContext): Server {
  const socket = getPrivateSocketPath(runDirectory);
  if (Buffer.byteLength(socket) > maxSocketPathBytes) {
    throw new Error(`${socket} is too long for a socket (${maxSocketPathBytes} bytes). Use a shorter HOME path.`);
  }
  return { binary: findTmux(env), socket };
}

async function createSessions(
  launches: readonly PaneLaunch[],
  terminalContext: TerminalContext,
): Promise<(Pane | Error)[]> {
  const { HOME, PATH, LANG } = terminalContext.env;
  const startup = { flags: ['-f', resolveBundledFile('tmux/private.conf')], env: { HOME, PATH, LANG } };
  const server = getPrivateServer(terminalContext);
  const panes = await createPanes(server, launches, ({ token }) => ['new-session', '-s', token], startup);
  return panes.map((pane) =>
    pane instanceof Error ? pane : { ...pane, extra: { ...pane.extra, session: pane.ownershipToken } },
  );
}
