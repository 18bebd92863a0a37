import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { agentClis } from '../../../hooks/index.ts';
import { waitUntil } from '../../lib/async/wait-until.ts';
import { getErrorCode } from '../../lib/errors.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { ProcessId } from '../../lib/process/process-table.ts';
import { findRunningDaemon } from './daemon-address.ts';
import { getProgramPath } from './package.ts';
import type { Paths } from './paths.ts';

/** For finding programs, verifying TLS servers and desktop access. Never an API key or an agent's identity. */
const inheritedVariables = [
  'PATH',
  'LANG',
  'TMPDIR',
  'NODE_EXTRA_CA_CERTS',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'DBUS_SESSION_BUS_ADDRESS',
  'XDG_RUNTIME_DIR',
];
/** With `MALLOC_ARENA_MAX=1`, these keep a busy daemon near 65 MB instead of over 90 MB. */
const nodeFlags = ['--max-semi-space-size=1', '--v8-pool-size=1', '--optimize-for-size'];
const startTimeoutMs = 5000;

/** A daemon started in a CLI's sandbox would inherit its restrictions and exit with it. */
export function isSandboxed(env: Environment): boolean {
  return agentClis.some((cli) => cli.sandboxMarkers?.some((marker) => env[marker]));
}

/** Starts the daemon in the background, unless it is running or starting. */
export function startDaemon(paths: Paths, env: Environment): void {
  if (findRunningDaemon(paths) || !createStartMarker(paths)) return;
  // Map every open descriptor to /dev/null, or the daemon would keep the caller's pipes and locks open.
  const devNull = openSync('/dev/null', 'r+');
  const openDescriptors = new Set(readdirSync('/dev/fd').map(Number));
  spawn(process.execPath, [...nodeFlags, getProgramPath('hub')], {
    cwd: '/',
    env: { ...buildDaemonEnvironment(paths, env), MALLOC_ARENA_MAX: '1' },
    detached: true,
    stdio: Array.from({ length: Math.max(...openDescriptors) + 1 }, (_, fd) =>
      openDescriptors.has(fd) ? devNull : 'ignore',
    ),
  }).unref();
  closeSync(devNull);
}

/** The environment of the daemon, and therefore of its subprocesses. */
export function buildDaemonEnvironment(paths: Paths, env: Environment): Environment {
  const entries = inheritedVariables.filter((name) => env[name] !== undefined).map((name) => [name, env[name]]);
  return { ...Object.fromEntries(entries), HOME: dirname(paths.home), HCOM_DIR: paths.state };
}

/** Waits for a daemon that is starting. Returns undefined if none is running by then. */
export async function waitForDaemon(paths: Paths): Promise<ProcessId | undefined> {
  await waitUntil(() => findRunningDaemon(paths) || !existsSync(getStartMarkerPath(paths)), {
    timeoutMs: 2 * startTimeoutMs,
  });
  return findRunningDaemon(paths);
}

export function removeStartMarker(paths: Paths): void {
  rmSync(getStartMarkerPath(paths), { force: true });
}

/** An optimization only: the daemon's lock ensures one instance, but fifty parallel commands need not spawn fifty. */
function createStartMarker(paths: Paths): boolean {
  const marker = statSync(getStartMarkerPath(paths), { throwIfNoEntry: false });
  if (marker && Math.abs(Date.now() - marker.mtimeMs) < startTimeoutMs) return false;
  try {
    ensurePrivateDirectory(paths.run);
    writeFileSync(getStartMarkerPath(paths), '.', { flag: marker ? 'w' : 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

function getStartMarkerPath(paths: Paths): string {
  return join(paths.run, 'starting');
}
