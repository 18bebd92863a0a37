import { writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { insertEvents, withReadOnlyDatabase } from './archive.ts';
import { deleteAllDeliveries } from './delivery-transitions.ts';
import type { EventRow } from './events.ts';
import type { Store } from './store.ts';

/**
 * A reset clears these small tables, and the events with their deliveries and block summaries. The other tables record
 * completed work, to prevent repeats, or work that is still pending for others.
 */
const sessionTables = [
  'thread_members',
  'subscriptions',
  'digests',
  'claims',
  'conversations',
  'tasks',
  'reminders',
  'relay_outbox',
];

/** Copies all committed data without blocking writers. */
export function copyLog(source: string, copy: string): void {
  writeFileSync(copy, '', { mode: 0o600 });
  withReadOnlyDatabase(source, (database) =>
    database.exec('PRAGMA synchronous = FULL').prepare('VACUUM INTO ?').run(copy),
  );
}

/** Adds to `copy` the data committed since `copyLog` that a reset would delete. Hold the write lock of `source`. */
export function completeCopy(source: string, copy: string): void {
  const database = new Sqlite(copy, { fileMustExist: true });
  const copyStatements = [...sessionTables, 'leases', 'agents'].map(
    (table) => `DELETE FROM main.${table}; INSERT INTO main.${table} SELECT * FROM source.${table};`,
  );
  const lastCopied = '(SELECT coalesce(max(id), 0) FROM main.events)';
  try {
    database.exec('PRAGMA synchronous = FULL; PRAGMA journal_mode = MEMORY').prepare('ATTACH ? AS source').run(source);
    database.exec(`BEGIN;
      INSERT INTO main.deliveries SELECT * FROM source.deliveries WHERE messageId > ${lastCopied};
      INSERT INTO main.events SELECT * FROM source.events WHERE id > ${lastCopied};
      ${copyStatements.join('\n')}
      COMMIT`);
  } finally {
    database.close();
  }
}

/** Deletes all events except the last, so that ids keep increasing, and clears `sessionTables`. Keeps agent records. */
export function clearLog(store: Store): void {
  const last = store.all<EventRow>('SELECT * FROM events ORDER BY id DESC LIMIT 1');
  // Without a WHERE clause, SQLite frees whole pages instead of removing each row from each index.
  for (const table of [...sessionTables, 'events', 'outlines']) store.run(`DELETE FROM ${table}`);
  deleteAllDeliveries(store);
  insertEvents(store, last);
}
