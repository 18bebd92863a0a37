import type { Database, Statement } from 'better-sqlite3';
import { getErrorMessage } from '../lib/errors.ts';
import type { Clause } from './event-filter.ts';

/** Selects the rows of `view` that meet both `condition` and `expression`. */
export interface UserQuery {
  readonly view: keyof typeof views;
  readonly condition: Clause;
  /** The user's SQL expression, if any. */
  readonly expression?: string;
  readonly order: string;
  readonly limit: number;
}

interface Instruction {
  readonly opcode: string;
  readonly p2: number;
  readonly p3: number;
  readonly p4: string | null;
}

const views = {
  events_v: { table: 'events', columns: 'id, timestamp, type, instance, data' },
  agents_v: { table: 'agents', columns: '*' },
} as const;

const agentsView = `CREATE TEMP VIEW agents_v AS SELECT
  name, record ->> 'tag' AS tag, record ->> 'tool' AS tool, record ->> '$.status.value' AS status,
  record ->> 'directory' AS directory, conversationId AS session_id, record ->> 'transcriptPath' AS transcript_path,
  (record ->> 'createdAt') / 1000.0 AS created_at
FROM agents`;

const maxCachedStatements = 2000;

/** Evaluates users' SQL expressions on the database or an archive, read-only. The caller must enforce a timeout. */
export class UserSql {
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();

  /** The connection must be read-only. */
  constructor(database: Database) {
    this.#database = database.exec(agentsView);
  }

  queryRows(query: UserQuery): unknown[] {
    const [, ...values] = query.condition;
    const key = buildSelect(query);
    if (this.#statements.size >= maxCachedStatements) this.#statements.clear();
    const statement = this.#statements.get(key) ?? this.#prepare(query);
    this.#statements.set(key, statement);
    return statement.all(...values, query.limit);
  }

  #prepare(query: UserQuery): Statement {
    try {
      this.#assertReadsOnlyView(query);
      return this.#database.prepare(buildSelect(query));
    } catch (error) {
      // Most SQLite builds treat "text" as a string literal if no column has that name, and scripts depend on it.
      const [, quoted, text] =
        /^no such column: ("([^"']*)") - should this be a string/.exec(getErrorMessage(error)) ?? [];
      if (quoted === undefined || !query.expression?.includes(quoted)) throw error;
      return this.#prepare({ ...query, expression: query.expression.replaceAll(quoted, () => `'${text}'`) });
    }
  }

  /** better-sqlite3 has no authorizer callback, so this inspects which tables the compiled bytecode opens. */
  #assertReadsOnlyView({ view, expression = '1' }: UserQuery): void {
    const { table } = views[view];
    const pages = this.#database.prepare('SELECT rootpage FROM sqlite_schema WHERE tbl_name = ?').pluck().all(table);
    const jsonTables = this.#explain("SELECT 1 FROM json_each('[]'), json_tree('[]')").map(({ p4 }) => p4);
    const opensOtherTable = ({ opcode, p2, p3, p4 }: Instruction): boolean => {
      if (opcode === 'VOpen') return !jsonTables.includes(p4);
      return /^(OpenRead|OpenWrite|ReopenIdx)$/.test(opcode) && (p3 !== 0 || !pages.includes(p2));
    };
    // `expression` must compile here without parentheses, so it cannot close those that `buildSelect` adds.
    if (this.#explain(`SELECT 1 FROM ${view} WHERE ${expression}\n`).some(opensOtherTable)) {
      throw new Error(`it may read only ${view}, json_each and json_tree`);
    }
  }

  #explain(sql: string): Instruction[] {
    return this.#database.prepare(`EXPLAIN ${sql}`).all() as Instruction[];
  }
}

function buildSelect({ view, condition: [condition], expression = '1', order }: UserQuery): string {
  return `SELECT ${views[view].columns} FROM ${view} WHERE ${condition} AND (${expression}\n) ORDER BY ${order} LIMIT ?`;
}
