import { join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { GoneError } from '../errors.ts';
import { sendSocketRequest } from '../socket.ts';
import type { Pane } from '../types.ts';

export interface PaneInfo {
  /** Changes when the pane moves to another workspace, and is reused for a new shell after a restart. */
  readonly pane_id: string;
  /** Stable for the lifetime of the pane's program, so it is used as the `ownershipToken`. */
  readonly terminal_id: string;
  readonly workspace_id: string;
  readonly tab_id: string;
  readonly label?: string | null;
  readonly terminal_title?: string | null;
  readonly scroll?: { readonly offset_from_bottom: number; readonly viewport_rows: number } | null;
}

interface TabLayout {
  readonly zoomed: boolean;
  readonly panes: readonly { pane_id: string; rect: { width: number; height: number } }[];
}

/** Result types by method, limited to the fields that hcom reads. */
interface Results {
  ping: { version: string };
  'pane.list': { panes: PaneInfo[] };
  'pane.get': { pane: PaneInfo };
  'pane.layout': { layout: TabLayout };
  'pane.read': { read: { text: string } };
  'layout.apply': { layout: { root: { pane_id: string } } };
}

export async function callHerdr<Method extends string>(
  server: string,
  method: Method,
  params: object = {},
): Promise<Method extends keyof Results ? Results[Method] : unknown> {
  const request = `${JSON.stringify({ id: 'hcom', method, params })}\n`;
  const { result, error } = JSON.parse(await sendSocketRequest('herdr', { path: server }, request, '\n'));
  if (!error) return result;
  const message = `herdr: ${error.message}`;
  throw error.code === 'pane_not_found' ? new GoneError(message) : new Error(message);
}

export function getSocketPath({ HERDR_SOCKET_PATH, HERDR_SESSION, XDG_CONFIG_HOME, HOME = '/' }: Environment): string {
  const session = HERDR_SESSION && HERDR_SESSION !== 'default' ? ['sessions', HERDR_SESSION] : [];
  return HERDR_SOCKET_PATH || join(XDG_CONFIG_HOME || join(HOME, '.config'), 'herdr', ...session, 'herdr.sock');
}

export function toPane(server: string, { pane_id, terminal_id }: Pick<PaneInfo, 'pane_id' | 'terminal_id'>): Pane {
  return { terminal: 'herdr', server, id: pane_id, ownershipToken: terminal_id };
}
