import { join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { GoneError } from '../errors.ts';
import { findProgram } from '../programs.ts';
import { runClient } from '../run-client.ts';
import { getSocketFingerprint } from '../socket.ts';
import type { Pane } from '../types.ts';

/** The `Pane` fields that locate the WezTerm server. */
export type Server = Pick<Pane, 'server' | 'extra'>;

/** A row of `wezterm cli list`. */
export interface Entry {
  readonly pane_id: number;
  readonly tab_id: number;
  readonly size: { readonly rows: number; readonly cols: number };
  readonly title: string;
  readonly cursor_x: number;
  readonly cursor_y: number;
  readonly cursor_visibility: 'Visible' | 'Hidden';
  readonly is_zoomed: boolean;
  readonly tty_name: string | null;
  /** Distinguishes panes that reuse an id. */
  readonly ownershipToken: string;
  readonly isAloneInTab: boolean;
}

export function getServer(env: Environment): Server {
  if (!env.WEZTERM_UNIX_SOCKET || !env.WEZTERM_PANE) {
    throw new Error('Not inside WezTerm. Start it, or choose another terminal.');
  }
  const binary = findProgram('wezterm', env) ?? findProgram(join(env.WEZTERM_EXECUTABLE_DIR ?? '/', 'wezterm'), env);
  if (!binary) throw new Error('wezterm is not on PATH. Add its directory to PATH.');
  return { server: env.WEZTERM_UNIX_SOCKET, extra: { binary, home: env.HOME ?? '/' } };
}

/** A new pane inherits the client's entire environment, so the client gets a minimal one. */
export async function runWezterm({ server, extra }: Server, args: readonly string[], input?: string): Promise<string> {
  const env = { WEZTERM_UNIX_SOCKET: server, HOME: extra?.home };
  const { isOk, stdout, stderr } = await runClient(
    extra?.binary ?? 'wezterm',
    ['cli', '--no-auto-start', ...args],
    env,
    input,
  );
  if (isOk) return stdout;
  const message = `wezterm: ${stderr.trim()}`;
  throw /no such pane|pane \d+ not found|failed to connect/.test(stderr) ? new GoneError(message) : new Error(message);
}

export async function listPanes(server: Server): Promise<Entry[]> {
  const [listing, fingerprint] = await Promise.all([
    runWezterm(server, ['list', '--format', 'json']),
    getSocketFingerprint(server.server),
  ]);
  const entries: Entry[] = JSON.parse(listing);
  return entries.map((entry) => ({
    ...entry,
    ownershipToken: `${entry.tty_name}-${fingerprint}`,
    isAloneInTab: entries.every((other) => other === entry || other.tab_id !== entry.tab_id),
  }));
}

export function findEntry(entries: readonly Entry[], id: string | undefined): Entry | undefined {
  return entries.find((entry) => String(entry.pane_id) === id);
}

export function toPane(server: Server, id: string, entries: readonly Entry[]): Pane {
  return { terminal: 'wezterm', ...server, id, ownershipToken: findEntry(entries, id)?.ownershipToken ?? '' };
}
