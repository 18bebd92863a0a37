import { join } from 'node:path';
import { readText } from '../../lib/fs/files.ts';
import { getPidNamespace, isRunning, type ProcessId } from '../../lib/process/process-table.ts';
import { acquireLock } from '../../store/lock.ts';
import { getDaemonLockPath, type Paths } from './paths.ts';

interface DaemonProcess extends ProcessId {
  readonly pidNamespace?: string;
}

export function getAddressPath(paths: Paths): string {
  return join(paths.run, 'address');
}

export function findRunningDaemon(paths: Paths): ProcessId | undefined {
  const daemon = readDaemonProcess(paths);
  return daemon && isRunning(daemon) ? daemon : undefined;
}

/** Whether a daemon runs in another pid namespace. This process then cannot see the agents' processes either. */
export function isDaemonInOtherNamespace(paths: Paths): boolean {
  const namespace = readDaemonProcess(paths)?.pidNamespace;
  if (namespace === undefined || namespace === getPidNamespace()) return false;
  // The address may be left from before a container's restart. The lock is visible across namespaces.
  const unlock = acquireLock(getDaemonLockPath(paths), 0);
  unlock?.();
  return unlock === undefined;
}

/** The address file ends with a comment line that contains the daemon's process as JSON. */
function readDaemonProcess(paths: Paths): DaemonProcess | undefined {
  const comment = /^#(\{.*\})$/m.exec(readText(getAddressPath(paths)) ?? '')?.[1];
  return comment ? JSON.parse(comment) : undefined;
}
