// execa takes about 20 ms to load, so import this file dynamically: the build then keeps it out of the command's bundle.
import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa as baseExeca } from 'execa';

export { execaSync } from 'execa';

/**
 * Resolves with a failed result instead of rejecting. A given `env` is the whole environment, so that no API key is
 * inherited by accident. No exit handler is installed, because the callers handle signals themselves.
 */
export const execa = baseExeca({ reject: false, extendEnv: false, cleanup: false, stripFinalNewline: false });

/**
 * Resolves when `subprocess` has exited and its output has ended, or `drainTimeoutMs` after its exit: a background job
 * that it started can hold its streams open. Throws if it could not be started.
 */
export async function waitForExit(
  subprocess: Pick<ChildProcess, 'once' | 'pid'> & PromiseLike<{ readonly cause?: unknown }>,
  drainTimeoutMs: number,
): Promise<void> {
  if (subprocess.pid === undefined) throw (await subprocess).cause;
  const exited = new Promise((resolve) => subprocess.once('exit', resolve));
  await Promise.race([subprocess, exited.then(() => sleep(drainTimeoutMs, undefined, { ref: false }))]);
}
