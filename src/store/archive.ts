import Sqlite, { type Database } from 'better-sqlite3';
import type { EventRow } from './events.ts';
import { explainStoreError } from './open.ts';
import type { Store } from './store.ts';

export interface DatabaseSummary {
  readonly events: number;
  readonly agents: number;
  /** The working directory of each agent. */
  readonly directories: readonly string[];
}

export function summarizeDatabase(path: string): DatabaseSummary {
  return withReadOnlyDatabase(path, (database) => {
    const directories = database.prepare("SELECT record ->> 'directory' FROM agents").pluck().all() as string[];
    const events = database.prepare('SELECT count(*) FROM events').pluck().get() as number;
    return { events, agents: directories.length, directories };
  });
}

/** Excludes the newest event: if it were deleted, SQLite would reuse its id. */
export function listOldestStatusEvents(store: Store, limit: number): EventRow[] {
  const sql = "SELECT * FROM events WHERE type = 'status' AND id < (SELECT max(id) FROM events) ORDER BY id LIMIT ?";
  return store.all<EventRow>(sql, limit);
}

/** Keeps the rows' ids, and skips a row whose id already exists. */
export function insertEvents(store: Store, rows: readonly EventRow[]): void {
  const sql = 'INSERT OR IGNORE INTO events (id, timestamp, type, instance, data) VALUES (?, ?, ?, ?, ?)';
  for (const { id, timestamp, type, instance, data } of rows) store.run(sql, id, timestamp, type, instance, data);
}

export function deleteEvents(store: Store, rows: readonly EventRow[]): void {
  for (const { id } of rows) store.run('DELETE FROM events WHERE id = ?', id);
}

export function openReadOnly(path: string): Database {
  return new Sqlite(path, { readonly: true, fileMustExist: true });
}

/** Calls `callback` with a new read-only connection to `path`, and closes it afterwards. */
export function withReadOnlyDatabase<Result>(path: string, callback: (database: Database) => Result): Result {
  let database: Database | undefined;
  try {
    database = openReadOnly(path);
    return callback(database);
  } catch (error) {
    // The command line's error handler would attribute the error to the main database instead of `path`.
    throw explainStoreError(error, () => path);
  } finally {
    database?.close();
  }
}
