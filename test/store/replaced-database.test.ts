import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { saveCursor } from '../../src/store/cursors.ts';
import { explainStoreError } from '../../src/store/open.ts';
import { openRuntime } from '../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

const listTexts = async (environment: TestEnvironment) =>
  (await environment.listEvents('--type', 'message')).map(({ data }) => data.text);

async function createEnvironmentWithMessage() {
  const environment = createTestEnvironment();
  const pid = await environment.getDaemonPid();
  await environment.join('ann');
  await environment.hcom('send', '@ann', '--', 'first');
  return { environment, pid, path: join(environment.state, 'data.db') };
}

test("a backup that is moved over the running daemon's database is intact, and receives later sends", async () => {
  const { environment, pid, path } = await createEnvironmentWithMessage();
  new Sqlite(path).exec(`VACUUM INTO '${path}.backup'`).close();
  for (let index = 0; index < 20; index++) await environment.hcom('send', '@ann', '--', 'x'.repeat(5000));
  renameSync(`${path}.backup`, path);
  await environment.hcom('send', '@ann', '--', 'after');
  await waitUntil(async () => (await environment.getDaemonPid()) !== pid);

  expect(await listTexts(environment)).toEqual(['first', 'after']);
  expect(existsSync(`${path}-wal.stale`)).toBe(true);
  const database = new Sqlite(path);
  expect(database.pragma('integrity_check', { simple: true })).toBe('ok');
  database.close();
});

test('after the database is deleted, a send goes to a new one, and an open connection refuses to write', async () => {
  const { environment, path } = await createEnvironmentWithMessage();
  const { store } = openRuntime(environment);
  rmSync(path);
  await environment.hcom('send', '@bigboss', '--', 'after');
  expect(await listTexts(environment)).toEqual(['after']);
  expect(() => store.write(() => saveCursor(store, 'test', 1))).toThrow(/was deleted or replaced/);
});

test('a copy of a state directory keeps the messages that are only in its WAL', async () => {
  const { environment } = await createEnvironmentWithMessage();
  const copy = createTestEnvironment();
  cpSync(environment.state, copy.state, { recursive: true, filter: (path) => !/\/(run|bin)$/.test(path) });
  expect(await listTexts(copy)).toEqual(['first']);
});

test('status reports a database that refuses writes', async () => {
  const { environment, path } = await createEnvironmentWithMessage();
  expect(JSON.parse(await environment.hcom('status', '--json')).hcom_writable).toBe(true);
  new Sqlite(path)
    .exec("CREATE TRIGGER refuse BEFORE INSERT ON cursors BEGIN SELECT RAISE(FAIL, 'no writes'); END")
    .close();
  expect(JSON.parse(await environment.hcom('status', '--json'))).toMatchObject({
    hcom_writable: false,
    remedies: expect.arrayContaining(['no writes']),
  });
});

test('a file system without shared memory is named as the cause, not a full disk', () => {
  const error = new Sqlite.SqliteError('disk I/O error', 'SQLITE_IOERR_SHMMAP');
  expect(explainStoreError(error, () => 'data.db').message).toMatch(/WAL mode.*local disk/);
});
