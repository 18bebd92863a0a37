import { existsSync, statSync } from 'node:fs';
import { isShimFromThisPackage } from '../../core/runtime/install-shim.ts';
import { getProgramPath } from '../../core/runtime/package.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';

/** `exit` stops the watchdog too; `restart` leaves it to start a new daemon. */
export type ShutdownDecision = 'keep-running' | 'exit' | 'restart';

const idleTimeoutMs = 10 * 60_000;
/** An upgrade removes the installed code briefly; an uninstall removes it permanently. */
const missingCodeTimeoutMs = 60_000;

/** Returns a function that decides whether the daemon keeps running, exits or restarts. */
export function createShutdownPolicy({ paths, store }: RuntimeContext): (isInUse: boolean) => ShutdownDecision {
  const initialFingerprint = readCodeFingerprint();
  let lastUsedAt = performance.now();
  let codeSeenAt = performance.now();
  return (isInUse) => {
    const now = performance.now();
    if (store.isReplaced()) return existsSync(paths.database) ? 'restart' : 'exit';
    const fingerprint = readCodeFingerprint();
    if (isInUse) lastUsedAt = now;
    if (fingerprint !== undefined) codeSeenAt = now;
    if (now - lastUsedAt > idleTimeoutMs || now - codeSeenAt > missingCodeTimeoutMs) return 'exit';
    return (fingerprint ?? initialFingerprint) !== initialFingerprint || !isShimFromThisPackage(paths)
      ? 'restart'
      : 'keep-running';
  };
}

function readCodeFingerprint(): string | undefined {
  const stat = statSync(getProgramPath('hub'), { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.ctimeMs}`;
}
