import type { Store } from './store.ts';

export interface EditConflict {
  readonly editor: string;
  readonly path: string;
}

export const collisionSeconds = 30;

const selectEdits = (indexName: string, fileIndex: number): string => `(
  SELECT id AS editId, timestamp AS editedAt, instance AS editor, data AS edit FROM events INDEXED BY ${indexName}
  WHERE type = 'status' AND data ->> '$.files[${fileIndex}]' IS NOT NULL)`;
const shiftTimestamp = (sign: string): string =>
  `strftime('%Y-%m-%dT%H:%M:%f', timestamp, '${sign}${collisionSeconds} seconds')`;
const selectDeviceSuffix = (name: string): string => `substr(${name}, instr(${name} || ':', ':'))`;
const conflictCondition = `editedAt > ${shiftTimestamp('-')} AND editedAt < ${shiftTimestamp('+')}
  AND editor != instance AND ${selectDeviceSuffix('editor')} = ${selectDeviceSuffix('instance')}`;

/**
 * Selects the edits that conflict with the event of the enclosing query. The same path on two devices is no conflict.
 * The `edits` index covers only an edit's first file, so the rare multi-file edits are found by timestamp.
 */
export const conflictingEditsSql = `
  SELECT editId, editor, own.value AS path FROM json_each(data, '$.files') AS own CROSS JOIN ${selectEdits('edits', 0)}
  WHERE edit ->> '$.files[0]' = own.value AND ${conflictCondition}
  UNION ALL
  SELECT editId, editor, other.value FROM ${selectEdits('wide_edits', 1)} CROSS JOIN json_each(edit, '$.files') AS other
  WHERE other.value IN (SELECT value FROM json_each(data, '$.files')) AND ${conflictCondition}`;

/** The other agents that edited one of this event's files less than `collisionSeconds` before it. */
export function listEarlierEditConflicts(store: Store, eventId: number): EditConflict[] {
  const sql = `SELECT (SELECT json_group_array(DISTINCT json_object('editor', editor, 'path', path))
    FROM (${conflictingEditsSql}) WHERE editId < id) FROM events WHERE id = ?`;
  return JSON.parse(store.getColumn<string>(sql, eventId)[0] ?? '[]') as EditConflict[];
}
