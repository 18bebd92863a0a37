import type { NetConnectOpts } from 'node:net';
import { GoneError } from '../errors.ts';
import { resolveBundledFile } from '../programs.ts';
import { getSocketFingerprint, sendSocketRequest } from '../socket.ts';
import type { Pane } from '../types.ts';

const frame = { start: '\x1bP@kitty-cmd', end: '\x1b\\' };
/** kitty rejects clients newer than itself, so requests carry the oldest supported version. */
const version = [0, 26, 0];

export const remoteControlHint =
  'Add these two lines to kitty.conf, then restart kitty:\n' +
  '  allow_remote_control socket-only\n' +
  `  listen_on unix:\${HOME}/.kitty-socket`;

/** A window as reported by `kitten.py`. */
export interface Window {
  readonly id: number;
  readonly pid: number;
  readonly argv: readonly string[];
  readonly title: string;
  readonly width: number;
  readonly height: number;
  readonly isBracketedPaste: boolean;
  /** The screen rows followed by the cursor report. Empty unless requested in `captureArgs`. */
  readonly text: string;
  /** Distinguishes windows that reuse an id. */
  readonly ownershipToken: string;
}

export interface Request {
  readonly cmd: string;
  readonly payload: Readonly<Record<string, unknown>>;
  readonly no_response?: true;
}

/** Sends `requests` in order and returns the response data. All but the last must set `no_response`. */
export async function sendRequests(server: string, ...requests: Request[]): Promise<string> {
  const frames = requests.map((request) => frame.start + JSON.stringify({ ...request, version }) + frame.end);
  const reply = await sendSocketRequest('kitty', parseAddress(server), frames.join(''), frame.end);
  const { ok, data = '', error = '' } = JSON.parse(reply.slice(frame.start.length));
  if (ok) return data;
  if (error.startsWith('No matching')) throw new GoneError(`kitty: ${error}`);
  throw new Error(
    error.startsWith('Remote control') ? `kitty's remote control is off. ${remoteControlHint}` : `kitty: ${error}`,
  );
}

export function buildKittenRequest(match: string, ...args: string[]): Request {
  return { cmd: 'kitten', payload: { kitten: resolveBundledFile('kitty/kitten.py'), args, match } };
}

/** `captureArgs` is the capture extent (`screen` or `history`) followed by the ids of the windows to capture. */
export async function listWindows(server: string, captureArgs: readonly string[] = []): Promise<Window[]> {
  const path = /^unix:([^@].*)/.exec(server)?.[1];
  const [listing, fingerprint] = await Promise.all([
    sendRequests(server, buildKittenRequest('all', 'list', ...captureArgs)),
    path && getSocketFingerprint(path),
  ]);
  return JSON.parse(listing).map((window: Window) => ({
    ...window,
    ownershipToken: `${window.pid}-${fingerprint ?? ''}`,
  }));
}

export function toPane(server: string, id: string, windows: readonly Window[]): Pane {
  return {
    terminal: 'kitty',
    server,
    id,
    ownershipToken: windows.find((window) => String(window.id) === id)?.ownershipToken ?? '',
  };
}

export function buildWindowMatch({ id, pid }: Window): string {
  return `id:${id} and pid:${pid}`;
}

function parseAddress(server: string): NetConnectOpts {
  if (server.startsWith('unix:')) return { path: server.slice('unix:'.length).replace(/^@/, '\0') };
  const [, host, port] = /^tcp6?:(.+):(\d+)$/.exec(server) ?? [];
  if (host) return { host, port: Number(port) };
  throw new Error(`kitty listens on '${server}', which other processes cannot reach. ${remoteControlHint}`);
}
