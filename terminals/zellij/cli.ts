import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { GoneError } from '../errors.ts';
import { findProgram } from '../programs.ts';
import { runClient } from '../run-client.ts';
import type { Pane } from '../types.ts';

/** The `Pane` fields that locate Zellij: the session name, the binary and the `socketVariables`. */
export type Session = Pick<Pane, 'server' | 'extra'>;

/** A row of `zellij action list-panes --json`. */
export interface Entry {
  readonly id: number;
  readonly is_plugin: boolean;
  readonly is_floating: boolean;
  readonly is_suppressed: boolean;
  readonly is_fullscreen: boolean;
  /** The command has exited or not yet started. Enter would run it. */
  readonly is_held: boolean;
  readonly tab_id: number;
  readonly pane_content_columns: number;
  readonly pane_content_rows: number;
  readonly terminal_command: string | null;
}

const socketVariables = ['HOME', 'TMPDIR', 'XDG_RUNTIME_DIR', 'ZELLIJ_SOCKET_DIR'];

export function getSession(env: Environment): Session {
  if (!env.ZELLIJ_SESSION_NAME) throw new Error('Not inside Zellij. Start it, or choose another terminal.');
  const binary = findProgram('zellij', env);
  if (!binary) throw new Error('zellij is not on PATH. Add its directory to PATH.');
  const socketEnvEntries = socketVariables.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  return { server: env.ZELLIJ_SESSION_NAME, extra: { binary, ...Object.fromEntries(socketEnvEntries) } };
}

/** `sourcePaneId` is the pane that Zellij treats as the origin of the action. */
export async function runAction(
  { server, extra }: Session,
  args: readonly string[],
  sourcePaneId?: string,
): Promise<string> {
  const { binary = 'zellij', ...env } = extra ?? {};
  const { isOk, stdout, stderr } = await runClient(binary, ['--session', server, 'action', ...args], {
    ...env,
    ZELLIJ_PANE_ID: sourcePaneId,
  });
  const message = `zellij: ${stderr.trim()}`;
  if (/no active session|not found/.test(stderr)) throw new GoneError(message);
  if (!isOk) throw new Error(message);
  return stdout;
}

/** Zellij has one socket directory per protocol version. */
export async function getSocketPath({ server, extra = {} }: Session): Promise<string> {
  const runtimeDirectory =
    process.platform === 'linux' && extra.XDG_RUNTIME_DIR && join(extra.XDG_RUNTIME_DIR, 'zellij');
  const root =
    extra.ZELLIJ_SOCKET_DIR ?? (runtimeDirectory || join(extra.TMPDIR ?? '/tmp', `zellij-${process.getuid?.()}`));
  const paths = (await readdir(root)).map((directory) => join(root, directory, server));
  return paths.findLast(existsSync) ?? join(root, server);
}

export async function getVersion({ extra }: Session): Promise<string> {
  return (await runClient(extra?.binary ?? 'zellij', ['--version'], {})).stdout.trim();
}

export async function listPanes(session: Session): Promise<Entry[]> {
  const entries: Entry[] = JSON.parse(await runAction(session, ['list-panes', '--json']));
  return entries.filter((entry) => !entry.is_plugin);
}
