import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { identifyProcess } from '../../src/lib/process/process-table.ts';
import type { TestEnvironment } from '../support/test-environment.ts';

const fixtureDirectory = join(import.meta.dirname, 'fixtures/version-6');
const originalRoots = new Map([
  ['desk', '/var/tmp/hcom-NReCAz'],
  ['boxe', '/var/tmp/hcom-5dJC19'],
]);
const fixtureWrittenAt = Date.parse('2027-01-08T12:14:18Z');
const trustedFiles = ['project/.hcom/hooks/hooks.toml', 'project/.hcom/hooks/guard.sh'];
/** Above the largest pid of Linux and macOS, so it never identifies a process. */
const unusedPid = 2 ** 22 + 1;

export const storedPids = { buza: 10429, repl: 10454 };

interface RestoreOptions {
  brokerUrl: string;
  webhookUrl?: string;
  /** Maps a stored pid to a process that the test started. Every other stored pid becomes `unusedPid`. */
  livePids?: Record<number, number>;
}

/**
 * Copies a device of the fixture into `environment`. The copy keeps format 6, and only the values that depend on the
 * machine change: paths and the hashes of paths, URLs, pids, and times, which move so that the fixture was written now.
 */
export function restoreFixture(environment: TestEnvironment, device: 'desk' | 'boxe', options: RestoreOptions) {
  const { brokerUrl, webhookUrl = '', livePids = {} } = options;
  const { root, state } = environment;
  const originalRoot = originalRoots.get(device);
  const [originalStateId, stateId] = [originalRoot, root].map((path) => hashPath(path, 'home/.hcom').slice(0, 10));
  const timeOffsetMs = Date.now() - fixtureWrittenAt;
  const relocateValue = (value: unknown) => {
    if (typeof value === 'number') return value > 1e12 ? value + timeOffsetMs : value;
    if (typeof value !== 'string') return value;
    return value
      .replace(/\b1[78]\d{11}\b/g, (epochMs) => String(Number(epochMs) + timeOffsetMs))
      .replace(/\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}/g, (time) =>
        new Date(Date.parse(`${time}Z`) + timeOffsetMs).toISOString().slice(0, -1),
      )
      .replace(/("pid":|"hookParent":)\d+(?!\d|,"start")/g, `$1${unusedPid}`)
      .replace(/\{"pid":(\d+),"start":"[^"]*"\}/g, (_, pid) =>
        JSON.stringify(livePids[pid] ? identifyProcess(livePids[pid]) : { pid: unusedPid, start: '' }),
      )
      .replace(/mqtt:\/\/127\.0\.0\.1:\d+/g, brokerUrl)
      .replace(/http:\/\/127\.0\.0\.1:1(?=\/)/g, webhookUrl)
      .replaceAll(originalStateId, stateId)
      .replaceAll(originalRoot, root);
  };

  cpSync(join(fixtureDirectory, device), root, { recursive: true });
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())) {
    const path = join(entry.parentPath, entry.name);
    if (entry.name === 'data.db') updateAllValues(path, relocateValue);
    else writeFileSync(path, String(relocateValue(readFileSync(path, 'utf8'))));
  }
  renameSync(join(state, 'relay', `${originalStateId}.json`), join(state, 'relay', `${stateId}.json`));
  for (const file of existsSync(join(state, 'trust')) ? trustedFiles : []) {
    renameSync(join(state, 'trust', hashPath(originalRoot, file)), join(state, 'trust', hashPath(root, file)));
  }
}

function hashPath(root: string, path: string) {
  return createHash('sha256').update(join(root, path)).digest('hex');
}

function updateAllValues(databasePath: string, transform: (value: unknown) => unknown) {
  const database = new Sqlite(databasePath);
  database.function('transform', transform);
  const columns = database.prepare(
    `SELECT tables.name, columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
     WHERE tables.type = 'table'`,
  );
  for (const [table, column] of columns.raw().all() as string[][]) {
    database.exec(`UPDATE ${table} SET ${column} = transform(${column}) WHERE ${column} IS NOT transform(${column})`);
  }
  database.close();
}
