import { appendFileSync, renameSync, statSync } from 'node:fs';
import { readText } from '../../lib/fs/files.ts';
import type { Paths } from './paths.ts';

const maxLogBytes = 1024 * 1024;

export interface ErrorLogEntry {
  readonly ts: string;
  readonly source: string;
  readonly message: string;
}

/** Appends to `hcom.log` an error that cannot be reported to any caller. */
export function logError(paths: Paths, source: string, error: unknown): void {
  const message = error instanceof Error ? (error.stack ?? error.message) : String(error);
  const entry: ErrorLogEntry = { ts: new Date().toISOString(), source, message: message.slice(0, 2000) };
  try {
    appendFileSync(paths.log, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    if (statSync(paths.log).size > maxLogBytes) renameSync(paths.log, `${paths.log}.1`);
  } catch {
    // The error being logged is often a full or read-only disk.
  }
}

export function readErrorLog(paths: Paths): ErrorLogEntry[] {
  const lines = readText(paths.log)?.split('\n') ?? [];
  return lines.filter((line) => /^\{"ts":.*"\}$/.test(line)).map((line) => JSON.parse(line) as ErrorLogEntry);
}
