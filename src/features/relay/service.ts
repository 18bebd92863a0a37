import { statSync } from 'node:fs';
import type { Daemon } from '../../core/runtime/service.ts';
import { listDevices } from '../../store/relay-devices.ts';
import { markUnreachable } from './devices.ts';
import { getMembershipPath, type Membership, readMembership } from './membership.ts';

const debounceMs = 50;

/**
 * Keeps the daemon connected to the relay in the membership file. Without that file, no other relay module is loaded.
 */
export function startRelayService(daemon: Daemon): void {
  const { paths, store } = daemon.runtime;
  const path = getMembershipPath(paths);
  /** The membership file's inode and ctime when it was last read. */
  let fingerprint: string | undefined;
  let connectionSettings: string | undefined;
  let activeConnection: AbortController | undefined;

  // A killed daemon leaves devices marked as reachable.
  for (const { name } of listDevices(store)) markUnreachable(store, name);
  daemon.keepAliveWhile(() => activeConnection !== undefined);
  daemon.signal.addEventListener('abort', () => activeConnection?.abort());
  daemon.onChange(() => {
    const stat = statSync(path, { throwIfNoEntry: false });
    const currentFingerprint = stat && `${stat.ino} ${stat.ctimeMs}`;
    if (currentFingerprint === fingerprint) return;
    fingerprint = currentFingerprint;
    const membership = readMembership(paths);
    if (serializeConnectionSettings(membership) === connectionSettings) return;
    connectionSettings = serializeConnectionSettings(membership);
    activeConnection?.abort();
    activeConnection = membership?.isEnabled ? startConnection(daemon, membership) : undefined;
  }, debounceMs);
}

/** The settings whose change requires a reconnect. `allowsControl` is read for each command instead. */
function serializeConnectionSettings(membership: Membership | undefined): string {
  return JSON.stringify({ ...membership, allowsControl: undefined });
}

function startConnection(daemon: Daemon, membership: Membership): AbortController {
  const controller = new AbortController();
  daemon.runInBackground(async () =>
    (await import('./reconnect.ts')).runReconnectLoop(daemon, membership, controller.signal),
  );
  return controller;
}
