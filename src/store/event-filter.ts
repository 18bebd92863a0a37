import { conflictingEditsSql } from './edits.ts';
import type { SqlValue } from './store.ts';

/** The values of one field are alternatives; different fields must all match. */
export type EventFilter = { readonly [Field in keyof typeof conditions]?: readonly string[] } & {
  /** Matches edits of a file that another agent edited within `collisionSeconds`. */
  readonly collision?: boolean;
};

export interface EventQuery extends EventFilter {
  /** The user's condition on `events_v`. */
  readonly sql?: string;
}

/** A SQL fragment and its parameter values. */
export type Clause = readonly [sql: string, ...values: SqlValue[]];

const isMessage = "type = 'message'";
const isStatus = "type = 'status'";
const isEdit = `${isStatus} AND data ->> 'files' IS NOT NULL`;
const isCommand = "data ->> 'context' LIKE 'tool:%' AND data ->> 'files' IS NULL";
const like = "LIKE ? ESCAPE '\\'";

const conditions = {
  agent: (name) => ['instance = ?', name],
  // A bare parameter here could select a partial index, so SQLite would re-plan the statement on each run.
  type: (type) => ["type = ? || ''", type],
  after: (time) => ['timestamp >= ?', time],
  before: (time) => ['timestamp < ?', time],
  status: (status) =>
    status === 'blocked'
      ? [`${isStatus} AND data ->> 'status' = 'blocked'`]
      : [`${isStatus} AND data ->> 'status' = ? || ''`, status],
  context: (pattern) => [`${isStatus} AND data ->> 'context' ${like}`, globToLikePattern(pattern)],
  // Matching the raw JSON first avoids parsing nearly every row.
  cmd: (pattern) => [
    `${isStatus} AND data ${like} AND ${isCommand} AND data ->> 'detail' ${like}`,
    `%${escapeLikePattern(JSON.stringify(pattern.replace(/^[=^]/, '')).slice(1, -1))}%`,
    toCommandLikePattern(pattern),
  ],
  file: (pattern) => [
    `${isEdit} AND EXISTS (SELECT 1 FROM json_each(data, '$.files') WHERE value ${like})`,
    toFileLikePattern(pattern),
  ],
  from: (name) => [`${isMessage} AND data ->> 'from' = ?`, name],
  mention: (name) => [`${isMessage} AND EXISTS (SELECT 1 FROM json_each(data, '$.mentions') WHERE value = ?)`, name],
  intent: (intent) => [`${isMessage} AND data ->> 'intent' = ?`, intent],
  thread: (thread) => [`${isMessage} AND data ->> 'thread' = ?`, thread],
  replyTo: (id) =>
    /^\d+$/.test(id)
      ? [`${isMessage} AND data ->> 'reply_to_local' = ?`, Number(id)]
      : [`${isMessage} AND data ->> 'reply_to' = ?`, id],
  action: (action) => ["type = 'life' AND data ->> 'action' = ?", action],
} as const satisfies Record<string, (value: string) => Clause>;

/** The conditions on the columns of `events`, to be joined with AND. */
export function buildFilterClauses(filter: EventFilter): Clause[] {
  const clauses: Clause[] = filter.collision ? [[`${isEdit} AND EXISTS (${conflictingEditsSql})`]] : [];
  for (const field of fields) {
    const values = filter[field];
    const condition = field === 'agent' && isLifecycleFilter(filter) ? buildUnindexedAgentClause : conditions[field];
    if (values?.length) clauses.push(joinClauses(values.map<Clause>(condition), 'OR'));
  }
  return clauses;
}

const fields = Object.keys(conditions) as (keyof typeof conditions)[];

/** Disables the index on `instance`: `life` events are far fewer than one agent's events, which SQLite cannot know. */
const buildUnindexedAgentClause = (name: string): Clause => ['+instance = ?', name];

function isLifecycleFilter({ action, type }: EventFilter): boolean {
  return Boolean(action?.length) || type?.join() === 'life';
}

export function joinClauses(clauses: readonly Clause[], operator: 'AND' | 'OR'): Clause {
  return [clauses.map(([sql]) => `(${sql})`).join(` ${operator} `), ...clauses.flatMap(([, ...values]) => values)];
}

function toCommandLikePattern(pattern: string): string {
  if (pattern.startsWith('=')) return escapeLikePattern(pattern.slice(1));
  return pattern.startsWith('^') ? `${escapeLikePattern(pattern.slice(1))}%` : `%${escapeLikePattern(pattern)}%`;
}

/** Logged paths are absolute, so a relative glob may match in any directory. */
function toFileLikePattern(pattern: string): string {
  if (!pattern.includes('*')) return `%${escapeLikePattern(pattern)}%`;
  return globToLikePattern(/^[/*]/.test(pattern) ? pattern : `*/${pattern}`);
}

function globToLikePattern(pattern: string): string {
  return escapeLikePattern(pattern).replaceAll('*', '%');
}

function escapeLikePattern(text: string): string {
  return text.replace(/[\\%_]/g, '\\$&');
}
