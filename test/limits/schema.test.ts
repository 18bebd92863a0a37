import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { deleteOtherAgents } from '../../src/core/agents/transitions.ts';
import { findMessageIdByLine, isLineKnown, recordBridgeLine } from '../../src/store/bridges.ts';
import { iterateUnreadMessages } from '../../src/store/deliveries.ts';
import { appendEvent } from '../../src/store/events.ts';
import { migrate, migrations } from '../../src/store/migrate.ts';
import { clearLog } from '../../src/store/reset.ts';
import { Store } from '../../src/store/store.ts';
import { createTestRuntime } from '../support/runtime.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

test.each(migrations.map((_, index) => index + 1))(
  'database format %i migrates with its unread messages',
  (version) => {
    const path = join(createTestEnvironment().project, 'data.db');
    const old = new Sqlite(path);
    migrate(old, migrations.slice(0, version));
    old.exec(`INSERT INTO events VALUES (1, '2027-01-02T00:00:00Z', 'message', 'ann', '{"text": "kept"}');
    INSERT INTO deliveries (messageId, recipient, sender, sentAt, wakes, isRequest, isWatched)
    VALUES (1, 'bob', 'ann', 0, 1, 0, 0)`);
    old.close();
    const store = new Store(path, () => {});
    expect(store.getColumn('SELECT * FROM pragma_user_version')).toEqual([migrations.length]);
    expect([...iterateUnreadMessages(store, 'bob')]).toMatchObject([{ data: { text: 'kept' } }]);
    store.close();
  },
);

/** A new table fails the test below until it is listed here or `clearLog` empties it. */
const tablesKeptOnReset = [
  ...['events', 'outcomes', 'cursors', 'errands', 'bridge_lines', 'bridge_memories'],
  ...['relay_devices', 'relay_origins', 'relay_receipts', 'relay_calls', 'relay_link'],
];

test('a reset empties every table except those that record completed or pending work', () => {
  const { store } = createTestRuntime();
  const tables = store.getColumn<string>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
  );
  for (const table of tables) {
    const ones = store.getColumn('SELECT 1 FROM pragma_table_info(?)', table);
    store.run(`INSERT OR REPLACE INTO ${table} VALUES (${ones})`);
  }
  clearLog(store);
  deleteOtherAgents(store, []);
  const nonEmptyTables = tables.filter((table) => store.getColumn(`SELECT 1 FROM ${table}`).length > 0);
  expect(nonEmptyTables).toEqual(tables.filter((table) => tablesKeptOnReset.includes(table)));
});

test("after a reset, a file inbox's line is still recorded but has no message id", () => {
  const { store } = createTestRuntime();
  const messageId = appendEvent(store, 'message', 'luna', {});
  recordBridgeLine(store, 'luna', 'digest', { lineId: 'first', messageId });
  expect(findMessageIdByLine(store, 'luna', 'first')).toBe(messageId);
  appendEvent(store, 'life', 'sys_[hcom]', { action: 'reset' });
  clearLog(store);
  expect([isLineKnown(store, 'luna', 'digest'), findMessageIdByLine(store, 'luna', 'first')]).toEqual([
    true,
    undefined,
  ]);
});
