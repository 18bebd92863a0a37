import { join } from 'node:path';
import { formatTimestamp } from '../../../src/store/events.ts';
import { Store } from '../../../src/store/store.ts';
import type { TestEnvironment } from '../../support/test-environment.ts';

export type LogEntry = [type: string, instance: string, data: object, agoMs?: number];

/** Inserts events directly into the environment's database, backdated by `agoMs`, and returns their ids. */
export function writeLog(environment: TestEnvironment, entries: LogEntry[]) {
  const store = new Store(join(environment.createDirectory('home/.hcom'), 'data.db'), () => {});
  const sql = 'INSERT INTO events (timestamp, type, instance, data) VALUES (?, ?, ?, ?)';
  const now = Date.now();
  const ids = store.write(() =>
    entries.map(([type, instance, data, agoMs = 0]) =>
      Number(store.run(sql, formatTimestamp(now - agoMs), type, instance, JSON.stringify(data)).lastInsertRowid),
    ),
  );
  store.close();
  return ids;
}

export const createEditEntry = (agent: string, path: string, agoMs = 0): LogEntry => [
  'status',
  agent,
  { status: 'active', context: 'tool:Write', detail: path, files: [path] },
  agoMs,
];

export const createShellEntry = (agent: string, command: string, agoMs = 0): LogEntry => [
  'status',
  agent,
  { status: 'active', context: 'tool:Bash', detail: command },
  agoMs,
];
