import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';

import { getAddressPath } from '../../core/runtime/daemon-address.ts';
import { logError } from '../../core/runtime/log.ts';
import { getDaemonLockPath, type Paths } from '../../core/runtime/paths.ts';
import { removeStartMarker } from '../../core/runtime/start-daemon.ts';
import { deleteExpiredIdempotencyKeys } from '../../store/idempotency-keys.ts';
import { acquireLock } from '../../store/lock.ts';
import { startHttpService } from '../api/http/service.ts';
import { createRuntimeContext } from '../composition/runtime.ts';
import { daemonServices } from '../composition/services.ts';
import { publishAddress } from './address.ts';
import { deleteOutputFiles } from './output-files.ts';
import { handleShimConnection } from './shim-server.ts';
import { createShutdownPolicy, type ShutdownDecision } from './shutdown-policy.ts';
import { TaskScheduler } from './task-scheduler.ts';
import { startWatchdog } from './watchdog.ts';

/** How long to wait for the previous daemon to shut down and release the lock. */
const lockTimeoutMs = 1000;
const shutdownCheckIntervalMs = 2000;

/** Serves one state directory until shutdown. Returns without serving if another daemon holds the lock. */
export async function runDaemon(paths: Paths): Promise<void> {
  const unlock = acquireLock(getDaemonLockPath(paths), lockTimeoutMs);
  if (!unlock) return;
  rmSync(getAddressPath(paths), { force: true });
  const scheduler = new TaskScheduler(createRuntimeContext(paths));
  const stopWatchdog = startWatchdog(scheduler);
  const shutdownDecision = new Promise<ShutdownDecision>((resolve) => {
    const decideShutdown = createShutdownPolicy(scheduler.runtime);
    scheduler.runEvery(shutdownCheckIntervalMs, () => {
      const decision = decideShutdown(scheduler.isInUse());
      if (decision !== 'keep-running') resolve(decision);
    });
    process.on('SIGTERM', () => resolve('exit'));
  });
  process.on('unhandledRejection', (error) => logError(paths, 'hub', error));

  await startShimServer(scheduler);
  for (const service of [...daemonServices, startHttpService]) scheduler.runInBackground(() => service(scheduler));
  scheduler.runEvery(60_000, () => deleteExpiredIdempotencyKeys(scheduler.runtime.store));

  if ((await shutdownDecision) === 'exit') stopWatchdog();
  rmSync(getAddressPath(paths), { force: true });
  scheduler.stop();
  scheduler.runtime.close();
  unlock();
}

async function startShimServer(scheduler: TaskScheduler): Promise<void> {
  const generateSecret = (): string => randomBytes(12).toString('base64url');
  const secrets = { clientToken: generateSecret(), serverToken: generateSecret(), requestKey: generateSecret() };
  let openConnectionCount = 0;
  let hasServed = false;
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    openConnectionCount++;
    scheduler.runInBackground(() =>
      handleShimConnection(socket, scheduler.runtime, secrets).finally(() => {
        openConnectionCount--;
        hasServed = true;
      }),
    );
  });
  scheduler.keepAliveWhile(() => {
    const isInUse = openConnectionCount > 0 || hasServed;
    hasServed = false;
    return isInUse;
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  const { paths, store } = scheduler.runtime;
  const publish = (): void => {
    publishAddress(paths, (server.address() as AddressInfo).port, secrets);
    removeStartMarker(paths);
  };
  deleteOutputFiles(paths);
  publish();
  // Without its address this daemon could be neither reached nor stopped, and its lock would keep another from starting.
  scheduler.runEvery(
    shutdownCheckIntervalMs,
    () => existsSync(getAddressPath(paths)) || store.isReplaced() || publish(),
  );
}
