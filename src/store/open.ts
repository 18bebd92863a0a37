import { existsSync, writeFileSync } from 'node:fs';
import Sqlite, { type Database } from 'better-sqlite3';
import { getErrorCode, getErrorMessage, HcomError } from '../lib/errors.ts';
import { getSchemaVersion, migrate, migrations } from './migrate.ts';
import { moveStaleWalAside, recordWalOwner } from './stale-wal.ts';

const busyTimeoutMs = 5000;

export function openDatabase(path: string): Database {
  // SQLite creates the -wal and -shm files with this file's permissions.
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
  let database: Database | undefined;
  try {
    moveStaleWalAside(path);
    database = new Sqlite(path, { timeout: busyTimeoutMs });
    const isCurrent = getSchemaVersion(database) === migrations.length;
    // A send syncs seven pages, so a small page size is faster.
    if (!isCurrent) database.pragma('page_size = 2048');
    enterWalMode(database);
    // On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore `fullfsync`.
    database.exec(
      'PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA cache_size = -4000; PRAGMA journal_size_limit = 8388608',
    );
    if (!isCurrent) migrate(database);
    recordWalOwner(path);
    return database;
  } catch (error) {
    database?.close();
    throw explainStoreError(error, () => path);
  }
}

/** Converts a SQLite error to an `HcomError` with a remedy. Returns other errors unchanged. */
export function explainStoreError(error: unknown, getPath: () => string): unknown {
  if (getErrorMessage(error).startsWith('Could not locate the bindings file')) {
    const remedy = 'Install hcom again, and let npm run the install script of better-sqlite3.';
    return new HcomError(`the SQLite library was installed without its binary. ${remedy}`, { cause: error });
  }
  const explanation = explanations.find(([code]) => code.test(getErrorCode(error)))?.[1];
  return explanation
    ? new HcomError(`${getPath()} ${explanation} (${getErrorMessage(error)})`, { cause: error })
    : error;
}

const explanations: readonly (readonly [RegExp, string])[] = [
  [/^SQLITE_BUSY/, 'is locked by another program. Close that program and try again; nothing was written.'],
  [
    /^SQLITE_(IOERR_(SHMMAP|SHMLOCK|LOCK|RDLOCK)|PROTOCOL)$/,
    'is on a file system without the locks and shared memory that SQLite needs in WAL mode. Set HCOM_DIR to a directory on a local disk.',
  ],
  [/^SQLITE_(FULL|IOERR)/, 'cannot be written: the disk is full or failing. Free some space; nothing was written.'],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    "is damaged, and was not changed. Move it aside to start with an empty one, or repair it with sqlite3's .recover.",
  ],
  [/^SQLITE_(READONLY|CANTOPEN)/, 'is not writable. Make it writable, or set HCOM_DIR to a writable directory.'],
];

/** Retries manually: the switch upgrades a read lock, to which SQLite does not apply its busy timeout. */
function enterWalMode(database: Database): void {
  const deadline = performance.now() + busyTimeoutMs;
  for (;;) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (getErrorCode(error) !== 'SQLITE_BUSY' || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
