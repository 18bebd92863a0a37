import { HcomError } from '../../../lib/errors.ts';
import { withReadOnlyDatabase } from '../../../store/archive.ts';
import { type UserQuery, UserSql } from '../../../store/user-sql.ts';
import type { SqlResult } from './pool.ts';

const searchTimeoutMs = 10_000;

/** Runs `query` on the database at `path`. Invalid SQL or a timeout throws an error with exit code 2. */
export async function queryUserRows<Row>(path: string, query: UserQuery): Promise<Row[]> {
  // Generated conditions always terminate, so they run in this process with no timeout, which large archives need.
  if (query.expression === undefined)
    return withReadOnlyDatabase(path, (database) => new UserSql(database).queryRows(query) as Row[]);
  const [result] = await runUserQueries(path, [query], searchTimeoutMs);
  if (result && result.errorMessage === undefined) return result.rows as Row[];
  throw new HcomError(`the SQL failed: ${result?.errorMessage}. See: hcom events --help`, { exitCode: 2 });
}

/** Returns one result per query. If the batch times out, each query is rerun separately so that only slow ones fail. */
export async function runUserQueries(
  path: string,
  queries: readonly UserQuery[],
  timeoutMs: number,
): Promise<SqlResult[]> {
  const { runQueriesInPool } = await import('./pool.ts');
  const results = await runQueriesInPool({ path, queries }, timeoutMs);
  if (results) return results;
  if (queries.length === 1) return [{ errorMessage: `it needs more than ${timeoutMs / 1000} s or 1 GiB of memory` }];
  const individualResults: SqlResult[] = [];
  for (const query of queries) individualResults.push(...(await runUserQueries(path, [query], timeoutMs)));
  return individualResults;
}
