import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../../core/runtime/package.ts';
import type { Daemon } from '../../core/runtime/service.ts';

const heartbeatIntervalMs = 2000;

/**
 * Starts a watchdog process, and respawns it if it exits. Returns a function that stops it without a daemon restart.
 */
export function startWatchdog(daemon: Daemon): () => void {
  // Restart through the shim, which finds the Node and package that are installed at that time.
  const args = [
    join(packageRoot, 'bin', 'watchdog.sh'),
    String(process.pid),
    daemon.runtime.paths.shim,
    'hub',
    'start',
  ];
  const spawnWatchdog = (): ReturnType<typeof spawn> => {
    const child = spawn('bash', args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true });
    child.on('error', () => {}).stdin.on('error', () => {});
    return child;
  };
  let watchdog = spawnWatchdog();
  daemon.runEvery(heartbeatIntervalMs, () => {
    if (watchdog.exitCode !== null || watchdog.signalCode !== null) watchdog = spawnWatchdog();
    watchdog.stdin?.write('beat\n');
  });
  return () => void watchdog.stdin?.write('bye\n');
}
