import { Worker } from 'node:worker_threads';
import { getErrorMessage } from '../../../lib/errors.ts';
import { openReadOnly } from '../../../store/archive.ts';
import { explainStoreError } from '../../../store/open.ts';
import { type UserQuery, UserSql } from '../../../store/user-sql.ts';
import type { SqlRequest, SqlResult } from './pool.ts';

const maxMemoryBytes = 1024 ** 3;

// A query can block the main thread, so a worker kills the process if it is orphaned or over `maxMemoryBytes`.
const watchdogSource = `setInterval(() => {
  if (process.ppid !== ${process.ppid} || process.memoryUsage.rss() > ${maxMemoryBytes}) process.kill(process.pid, 'SIGKILL');
}, 100)`;
new Worker(watchdogSource, { eval: true }).unref();

let connection: { path: string; reader: UserSql; close(): void } | undefined;

process.on('message', ({ path, queries }: SqlRequest) => process.send?.(queries.map((query) => runQuery(path, query))));
process.send?.('ready');

function runQuery(path: string, query: UserQuery): SqlResult {
  try {
    if (connection?.path !== path) {
      const database = openReadOnly(path);
      const reader = new UserSql(database);
      connection?.close();
      connection = { path, reader, close: () => void database.close() };
    }
    return { rows: connection.reader.queryRows(query) };
  } catch (error) {
    return { errorMessage: getErrorMessage(explainStoreError(error, () => path)) };
  }
}
