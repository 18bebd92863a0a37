import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { migrate, migrations } from '../../src/store/migrate.ts';
import { createTestRuntime } from '../support/runtime.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

async function setUpUnreadMessage() {
  const environment = createTestEnvironment();
  await environment.join('ann');
  await environment.hcom('send', '@ann', '--', 'kept');
  await environment.getDaemonPid();
  await environment.hcom('hub', 'stop');
  return { environment, path: join(environment.state, 'data.db') };
}

const matchFailure = (cause: RegExp) => ({ code: 1, stderr: expect.stringMatching(cause) });

test('a database from a newer version is rejected and not changed', async () => {
  const { environment, path } = await setUpUnreadMessage();
  const database = new Sqlite(path);
  database.pragma('user_version = 999');
  database.close();
  const before = readFileSync(path);
  expect(await environment.run(['send', '@ann', '--', 'x'])).toMatchObject(matchFailure(/newer hcom.*Upgrade hcom/));
  expect(readFileSync(path).equals(before)).toBe(true);
});

test.each([0, 4096])('a database that is corrupt from byte %i is rejected and not changed', async (start) => {
  const { environment, path } = await setUpUnreadMessage();
  new Sqlite(path).exec('PRAGMA wal_checkpoint(TRUNCATE)').close();
  const damaged = readFileSync(path).fill(0x5a, start);
  writeFileSync(path, damaged);
  expect(await environment.run(['send', '@ann', '--', 'x'])).toMatchObject(
    matchFailure(/data\.db is damaged.*Move it aside/),
  );
  expect(await environment.run(['hook', 'claude'], { input: '{}' })).toMatchObject({ code: 0, stdout: '' });
  expect(readFileSync(path).equals(damaged)).toBe(true);
});

test('a locked database gives a clear error, and loses nothing', async () => {
  const { environment, path } = await setUpUnreadMessage();
  await environment.getDaemonPid();
  const locker = new Sqlite(path).exec('BEGIN IMMEDIATE');
  expect(await environment.run(['send', '@ann', '--', 'x'])).toMatchObject(
    matchFailure(/data\.db is locked by another program/),
  );
  locker.close();
  expect(await environment.readMessages('ann')).toMatchObject([{ text: 'kept' }]);
});

test('a full disk gives a clear error, and loses nothing', async () => {
  const { environment } = await setUpUnreadMessage();
  // A limit on file size fails the write as a full disk does, and needs no privilege.
  const script = 'trap "" XFSZ; ulimit -f 400; exec hcom send @ann';
  const env = { CODEX_SANDBOX_NETWORK_DISABLED: '1' };
  const result = await environment.start(['bash', '-c', `${script} -b`], { input: 'x'.repeat(1_000_000), env }).done;
  expect(result).toMatchObject(matchFailure(/the disk is full.*Free some space/));
  expect(await environment.readMessages('ann')).toMatchObject([{ text: 'kept' }]);
});

test('the error for an unwritable state directory names it and the remedy', async () => {
  const environment = createTestEnvironment();
  const locked = environment.createDirectory('locked');
  chmodSync(locked, 0o500);
  // Without this capability root obeys file modes too.
  const asUser = process.getuid() === 0 ? ['setpriv', '--bounding-set', '-dac_override'] : [];
  const result = await environment.start([...asUser, 'hcom', 'list'], { env: { HCOM_DIR: locked } }).done;
  expect(result).toMatchObject(matchFailure(new RegExp(`state directory ${locked}.*set HCOM_DIR`)));
});

test('a failed migration changes nothing, and unread messages are kept', async () => {
  const { environment, path } = await setUpUnreadMessage();
  const database = new Sqlite(path);
  const readSchema = () => [database.pragma('user_version'), database.prepare('SELECT sql FROM sqlite_schema').all()];
  const before = readSchema();
  expect(() => migrate(database, [...migrations, 'DELETE FROM deliveries; CREATE TABLE extra (x)', 'not sql'])).toThrow(
    'was not changed',
  );
  expect(readSchema()).toEqual(before);
  database.close();
  expect(await environment.readMessages('ann')).toMatchObject([{ text: 'kept' }]);
});

test('durable writes that share a commit fail independently', async () => {
  const { store } = createTestRuntime();
  const saveCursor = (reader: string) => store.run('INSERT INTO cursors VALUES (?, 1)', reader);
  const saveAndThrow = () => {
    saveCursor('b');
    throw new Error('no');
  };
  const results = await Promise.allSettled(
    [() => saveCursor('a'), saveAndThrow, () => saveCursor('c')].map((work) => store.writeDurably(work)),
  );
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(store.getColumn("SELECT reader FROM cursors WHERE reader IN ('a', 'b', 'c')")).toEqual(['a', 'c']);
});
