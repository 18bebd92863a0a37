import { existsSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { getErrorCode } from '../lib/errors.ts';

/**
 * Acquires a lock that the OS releases when this process exits. Returns a release function, or undefined if another
 * process still holds it after `timeoutMs`. Node has no `flock`, so this uses SQLite's lock on an empty database.
 */
export function acquireLock(path: string, timeoutMs: number): (() => void) | undefined {
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
  const database = new Sqlite(path, { timeout: timeoutMs });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return () => void database.close();
  } catch (error) {
    database.close();
    if (getErrorCode(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}
