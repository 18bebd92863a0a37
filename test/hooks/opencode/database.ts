import { rmSync } from 'node:fs';
import Database from 'better-sqlite3';

/** The subset of OpenCode's schema that hcom reads, with its indexes. */
const schema = `
  CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, time_created INTEGER, time_updated INTEGER);
  CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT);
  CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, data TEXT);
  CREATE INDEX message_session ON message (session_id, time_created, id);
  CREATE INDEX part_message ON part (message_id, id);`;

/**
 * Creates a database from JSON `lines`, each a row with a `table` key. A line that is corrupt after
 * `"data":` is still inserted, with corrupt `data`.
 */
export function saveRows(path: string, lines: Iterable<string>) {
  rmSync(path, { force: true });
  const database = new Database(path).exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; ${schema}`);
  const inserts = new Map(
    ['session', 'message', 'part'].map((table) => {
      const columns = database.pragma(`table_info(${table})`).map(({ name }) => name);
      const values = columns.map((name) => (name === 'data' ? '@data' : `@head ->> '${name}'`));
      return [table, database.prepare(`INSERT OR IGNORE INTO ${table} SELECT ${values} WHERE json_valid(@head)`)];
    }),
  );
  database.transaction(() => {
    for (const line of lines) {
      const index = line.indexOf(',"data":');
      const [head, data] =
        index < 0 ? [line, ''] : [`${line.slice(0, index)}}`, line.slice(index + ',"data":'.length, -1)];
      inserts.get(/^\{"table":"(\w+)"/.exec(line)?.[1])?.run({ head, data });
    }
  })();
  database.close();
}
