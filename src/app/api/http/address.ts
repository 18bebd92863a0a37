import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Paths } from '../../../core/runtime/paths.ts';
import { readText, writeFileAtomic } from '../../../lib/fs/files.ts';

/** The result of the daemon's attempt to listen for HTTP. */
interface ListenerStatus {
  readonly pid: number;
  /** The `http_port` setting at the time of the attempt. */
  readonly configuredPort: number;
  readonly port?: number;
  readonly errorCode?: string;
}

/** Keys of the status file, which a running daemon of a released version also writes. */
const storedKeys = { port: 'wanted', error: 'problem' } as const;

export function writeListenerStatus(paths: Paths, status: ListenerStatus): void {
  const { pid, port } = status;
  const stored = { pid, [storedKeys.port]: status.configuredPort, port, [storedKeys.error]: status.errorCode };
  writeFileAtomic(join(paths.run, 'http'), JSON.stringify(stored), { symlink: 'replace', isTransient: true });
}

export function readListenerStatus(paths: Paths): ListenerStatus | undefined {
  const text = readText(join(paths.run, 'http'));
  if (!text) return undefined;
  const stored = JSON.parse(text);
  return {
    pid: stored.pid,
    configuredPort: stored[storedKeys.port],
    port: stored.port,
    errorCode: stored[storedKeys.error],
  };
}

/** The token persists across daemon restarts. None exists until the user requests one; until then all requests fail. */
export function readHttpToken(paths: Paths): string | undefined {
  return readText(join(paths.run, 'http-token'))?.trim() || undefined;
}

export function createHttpToken(paths: Paths): string {
  const token = randomBytes(24).toString('hex');
  writeFileAtomic(join(paths.run, 'http-token'), `${token}\n`, { symlink: 'follow' });
  return token;
}
