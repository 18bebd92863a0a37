// The daemon wakes a plugin by writing a file in the agent's directory. A socket path there could be too long.

import { watch } from 'node:fs';
import { join } from 'node:path';
import { writeFileAtomic } from '../../src/lib/fs/files.ts';
import type { WakeRoute } from '../agent-cli.ts';
import { consumeFile } from './files.ts';

/** Bun 1.3, Kilo's runtime, drops a watch event that closely follows another, such as a temporary file's rename. */
const recheckDelayMs = 20;
/** The fallback when `watch` fails or stops working, for example at the system's watcher limit. */
const pollMs = 1000;

export function createWakeFileRoute(agentDirectory: string): WakeRoute {
  return {
    name: 'plugin',
    timeoutMs: 5000,
    wake: async (text) => writeFileAtomic(getWakePath(agentDirectory), text, { symlink: 'replace', isTransient: true }),
  };
}

/** Calls `onWake` once for each wake, until `signal` aborts. It never keeps the CLI from exiting. */
export function watchWakeFile(agentDirectory: string, onWake: (text: string) => unknown, signal: AbortSignal): void {
  const consumeWake = async (): Promise<unknown> => {
    const text = !signal.aborted && consumeFile(getWakePath(agentDirectory));
    return text && onWake(text);
  };
  // Ignore errors: the daemon retries a failed wake.
  const checkFile = (): unknown => consumeWake().catch(() => {});
  const checkFileTwice = (): void => {
    checkFile();
    setTimeout(checkFile, recheckDelayMs).unref();
  };
  const pollTimer = setInterval(checkFile, pollMs).unref();
  signal.addEventListener('abort', () => clearInterval(pollTimer));
  setTimeout(checkFile);
  try {
    watch(agentDirectory, { persistent: false, signal }, checkFileTwice).on('error', () => {});
  } catch {
    // Polling continues without the watcher.
  }
}

function getWakePath(agentDirectory: string): string {
  return join(agentDirectory, 'wake');
}
