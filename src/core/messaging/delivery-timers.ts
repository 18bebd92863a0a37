import { setTimeout as sleep } from 'node:timers/promises';
import { hasExpiringMessages } from '../../store/deliveries.ts';
import type { Daemon } from '../runtime/service.ts';
import { releaseAbandonedLeases } from './deliver.ts';
import { expireMessages, reportHeldMessages } from './delivery-notices.ts';

/** Leaves the daemon, and the database's write lock, to others between two batches. */
const batchIntervalMs = 10;

/** Every second, releases abandoned leases, expires messages and reports held ones. */
export function startDeliveryTimers(daemon: Daemon): void {
  const { store, config } = daemon.runtime;
  let isExpiring = false;
  daemon.runEvery(1000, async () => {
    releaseAbandonedLeases(store);
    if (isExpiring) return;
    isExpiring = true;
    try {
      while (expireMessages(store)) await sleep(batchIntervalMs, undefined, { signal: daemon.signal });
    } finally {
      isExpiring = false;
    }
    reportHeldMessages(store, config.getNumber('hold_notice') * 1000);
  });
  daemon.keepAliveWhile(() => hasExpiringMessages(store));
}
