// More indexes on `events` would slow every hook. Instead, events are grouped into blocks of `eventBlockSize` ids, and
// each complete block gets a summary: its earliest and latest timestamp, and the words of each searchable field. A
// summary can only exclude its block, so a search stays correct if summaries are missing or the clock has jumped.
// Summaries are stored in the `outlines` table, whose `chapter` column is the block index.
import { type Clause, type EventFilter, joinClauses } from './event-filter.ts';
import type { Store } from './store.ts';

export const eventBlockSize = 1000;

/** Includes wildcards and every character that JSON escapes, so a pattern's words appear unchanged in a summary. */
const separators = /[\s\p{Cc}*%,/"\\]+/u;
const maxMatchedWords = 4;
const maxWordLength = 100;

/** For each filter field, the condition that the summary's `text` must meet for the block to contain a match. */
const conditions = {
  after: (time) => ['text >= ?', time],
  before: (time) => ['text < ?', time],
  status: buildWordsClause,
  context: buildWordsClause,
  cmd: (pattern) => buildWordsClause(pattern.replace(/^[=^]/, '')),
  file: buildWordsClause,
  mention: buildWordsClause,
} as const satisfies { [Field in keyof EventFilter]?: (value: string) => Clause };

type Field = keyof typeof conditions;

const fields = Object.keys(conditions) as Field[];

export function getEventBlockIndex(eventId: number): number {
  return Math.floor(eventId / eventBlockSize);
}

export function canUseBlockSummaries(filter: EventFilter): boolean {
  return fields.some((field) => filter[field]?.length);
}

/** The indexes of the blocks from `first` to `last` whose summaries exclude a match. */
export function findBlocksWithoutMatches(store: Store, filter: EventFilter, first: number, last: number): Set<number> {
  const listExcludedBlocks = (field: Field): number[] => {
    const [condition, ...values] = joinClauses((filter[field] ?? []).map<Clause>(conditions[field]), 'OR');
    const sql = `SELECT chapter FROM outlines WHERE field = ? AND chapter BETWEEN ? AND ? AND NOT (${condition})`;
    return condition === '' ? [] : store.getColumn<number>(sql, field, first, last, ...values);
  };
  return new Set(fields.flatMap(listExcludedBlocks));
}

export function findLastSummarizedBlock(store: Store): number | undefined {
  return store.getColumn<number | null>("SELECT max(chapter) FROM outlines WHERE field = 'after'")[0] ?? undefined;
}

/** The block must be complete: no event may be added to it afterwards. */
export function summarizeBlock(store: Store, blockIndex: number): void {
  const texts = store.get<Record<Field, string | null>>(
    `SELECT max(timestamp) AS "after", min(timestamp) AS "before",
       group_concat(DISTINCT data ->> 'status') AS status,
       group_concat(DISTINCT data ->> 'context') AS context,
       group_concat(data ->> 'detail') FILTER (WHERE data ->> 'files' IS NULL) AS cmd,
       group_concat(data ->> 'files') AS file,
       group_concat(data ->> 'mentions') AS mention
     FROM events WHERE id >= ? AND id < ?`,
    blockIndex * eventBlockSize,
    (blockIndex + 1) * eventBlockSize,
  );
  const words = fields.map((field) => [field, [...new Set(texts?.[field]?.split(separators))].join(' ')] as const);
  store.write(() => {
    for (const [field, text] of words) store.run('REPLACE INTO outlines VALUES (?, ?, ?)', field, blockIndex, text);
  });
}

function buildWordsClause(pattern: string): Clause {
  const wordsByLength = pattern.split(separators).sort((one, other) => other.length - one.length);
  const matchedWords = wordsByLength
    .slice(0, maxMatchedWords)
    .map((word) => [...word].slice(0, maxWordLength).join(''));
  const clauses = matchedWords.map<Clause>((word) => ['text LIKE ?', `%${word}%`]);
  return joinClauses(clauses, 'AND');
}
