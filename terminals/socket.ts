import { stat } from 'node:fs/promises';
import { connect, type NetConnectOpts } from 'node:net';
import { GoneError, responseTimeoutMs, TerminalTimeoutError } from './errors.ts';

const noListenerCodes = ['ENOENT', 'ECONNREFUSED'];

/** Sends `request` on a new connection and returns the response up to `terminator`. */
export function sendSocketRequest(
  terminal: string,
  address: NetConnectOpts,
  request: string,
  terminator: string,
): Promise<string> {
  const socket = connect(address).setEncoding('utf8').setTimeout(responseTimeoutMs);
  return new Promise<string>((resolve, reject) => {
    let reply = '';
    let tail = '';
    socket.on('data', (text: string) => {
      reply += text;
      tail = (tail + text).slice(-terminator.length);
      if (tail === terminator) resolve(reply.slice(0, -terminator.length));
    });
    socket.on('timeout', () => reject(new TerminalTimeoutError(terminal)));
    socket.on('end', () => reject(new Error(`${terminal} closed the connection without a response.`)));
    socket.on('error', (error: NodeJS.ErrnoException) => {
      const message = `${terminal} cannot be reached (${error.message}).`;
      reject(noListenerCodes.includes(error.code ?? '') ? new GoneError(message) : new Error(message));
    });
    socket.write(request);
  }).finally(() => socket.destroy());
}

/** Distinguishes runs of a terminal, which may reuse the socket path, pane ids and ttys after a restart. */
export async function getSocketFingerprint(path: string): Promise<string> {
  const stats = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new GoneError(`The terminal's socket ${path} no longer exists.`) : error;
  });
  return `${stats.ino}-${stats.birthtimeMs}`;
}
