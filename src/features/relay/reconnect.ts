import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '../../core/runtime/service.ts';
import { Backoff } from '../../lib/async/backoff.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import { ConnectionStatus } from './connection-status.ts';
import type { Membership } from './membership.ts';
import { RelaySession } from './session.ts';

const initialBackoffMs = 250;
const maxBackoffMs = 10_000;

/** Runs relay sessions, reconnecting with backoff, until `signal` aborts. */
export async function runReconnectLoop(daemon: Daemon, membership: Membership, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  const connectionStatus = new ConnectionStatus(daemon.runtime.store, signal);
  const backoff = new Backoff({ initialMs: initialBackoffMs, maxMs: maxBackoffMs, factor: 1.5 });
  while (!signal.aborted) {
    const startedAt = performance.now();
    const errorMessage = await new RelaySession(daemon, membership, connectionStatus)
      .run(signal)
      .then(() => `the connection to ${membership.broker} was lost.`, getErrorMessage);
    connectionStatus.updateAndFlush({ isConnected: false, problem: errorMessage });
    if (performance.now() - startedAt > maxBackoffMs) backoff.reset();
    // Jitter keeps the devices from all reconnecting at once after a broker restart.
    await sleep(backoff.takeDelayMs() * (0.5 + Math.random() / 2));
  }
}
