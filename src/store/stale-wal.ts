import { readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFileAtomic } from '../lib/fs/files.ts';
import { acquireLock } from './lock.ts';

// SQLite pairs a database with its WAL by name. If the database is replaced while a connection is open, the old WAL
// stays, and SQLite would apply it to the new file and corrupt that. So a file records which database a WAL is for.

const lockTimeoutMs = 5000;

/** Renames a WAL that was written for another database file. Call it before opening `path`. */
export function moveStaleWalAside(path: string): void {
  if (!isWalStale(path)) return;
  const unlock = acquireLock(`${path}-wal.lock`, lockTimeoutMs);
  try {
    // Another process may have moved it and started a new one meanwhile.
    if (!isWalStale(path)) return;
    rmSync(`${path}-shm`, { force: true });
    renameSync(`${path}-wal`, `${path}-wal.stale`);
  } finally {
    unlock?.();
  }
}

/** Records that the current WAL belongs to the current database. Call it after opening `path`. */
export function recordWalOwner(path: string): void {
  const record = identifyFiles(path).join('\n');
  try {
    if (readRecord(path) !== record)
      writeFileAtomic(`${path}-wal.owner`, record, { symlink: 'replace', isTransient: true });
  } catch {
    // Reading must still work on a full disk.
  }
}

/** A copy of the whole directory changes both identities, and its WAL is valid. */
function isWalStale(path: string): boolean {
  const [recordedWal, recordedDatabase] = readRecord(path).split('\n');
  const [wal, database] = identifyFiles(path);
  return wal !== '' && wal === recordedWal && Boolean(recordedDatabase) && database !== recordedDatabase;
}

/** A WAL is often deleted and created again with the same inode number, so its creation time is included. */
function identifyFiles(path: string): [wal: string, database: string] {
  const wal = statSync(`${path}-wal`, { bigint: true, throwIfNoEntry: false });
  return [wal ? `${wal.ino} ${wal.birthtimeNs}` : '', String(statSync(path, { bigint: true }).ino)];
}

function readRecord(path: string): string {
  try {
    return readFileSync(`${path}-wal.owner`, 'utf8');
  } catch {
    return '';
  }
}
