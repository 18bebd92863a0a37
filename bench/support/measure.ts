import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { join as joinWords, quote } from 'shlex';
import which from 'which';
import { formatTable } from '../../src/lib/text/table.ts';
import { TestEnvironment } from '../../test/support/test-environment.ts';

export interface TimedCommand {
  argv: string[];
  /** The path of the file to use as stdin. */
  input?: string;
  env?: Record<string, string>;
  /** Whether a non-zero exit code is a normal result. */
  mayFail?: boolean;
}

export function getMedian(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The path of the client shim that agents and hooks call. */
export function getShimPath(environment: TestEnvironment) {
  return join(environment.home, '.hcom/bin/hcom');
}

/** Returns the median run time in milliseconds. Uses hyperfine with no shell, because Node would add its fork. */
export function timeProcess(environment: TestEnvironment, { argv, input, env, mayFail }: TimedCommand, runs = 200) {
  const resultsPath = join(environment.root, 'hyperfine.json');
  const counts = ['--warmup', String(Math.ceil(runs / 10)), '--runs', String(runs)];
  const streams = ['--output', 'pipe', ...(input ? ['--input', input] : [])];
  const args = [
    '-N',
    ...(mayFail ? ['--ignore-failure'] : []),
    ...counts,
    ...streams,
    '--export-json',
    resultsPath,
    joinWords(argv),
  ];
  execFileSync(which.sync('hyperfine'), args, {
    env: { ...environment.env, ...env },
    cwd: environment.project,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return JSON.parse(readFileSync(resultsPath, 'utf8')).results[0].median * 1000;
}

/** Parses lines of two `$EPOCHREALTIME` values, start and end, into durations in milliseconds. */
export function parseDurations(stdout: string) {
  const spans = stdout.trim().split('\n');
  return spans.map((line) => line.split(' ').map(Number)).map(([from, to]) => (to - from) * 1000);
}

/** Times `timedCommands` in alternation, so that a period of machine load affects all of them. */
export function timeInterleaved(
  environment: TestEnvironment,
  timedCommands: TimedCommand[],
  { rounds = 7, runs = 60 } = {},
) {
  const roundTimes = Array.from({ length: rounds }, () =>
    timedCommands.map((timedCommand) => timeProcess(environment, timedCommand, runs)),
  );
  return timedCommands.map((_, index) => getMedian(roundTimes.map((roundTime) => roundTime[index])));
}

/** The baseline: the `sqlite3` shell making one durable insert into a WAL database that this process keeps open. */
export function createBaselineCommand(
  environment: TestEnvironment,
  synchronous: 'FULL' | 'OFF' = 'FULL',
): TimedCommand {
  const path = join(environment.root, 'baseline.db');
  const database = new Sqlite(path);
  database.exec('PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY, data TEXT)');
  database.exec("INSERT INTO events (data) VALUES ('first')");
  environment.onClose(() => database.close());
  return {
    argv: [
      'sqlite3',
      path,
      `PRAGMA synchronous = ${synchronous}; INSERT INTO events (data) VALUES (${quote('a message')})`,
    ],
  };
}

export function getResidentMegabytes(pid: number) {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024;
}

/** Returns the CPU time of `pid` and its reaped children. Reads Linux's /proc, for its resolution. */
export function getCpuMilliseconds(pid: number) {
  const ownMs = Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  const [childUserTicks, childSystemTicks] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(13, 15);
  return ownMs + (Number(childUserTicks) + Number(childSystemTicks)) * 10;
}

/** Waits until the daemon uses at most 30 ms of CPU per second, as it does once it has processed a filled log. */
export async function waitForIdleDaemon(environment: TestEnvironment) {
  const daemonPid = await environment.getDaemonPid();
  for (let before = -Infinity; getCpuMilliseconds(daemonPid) - before > 30; await sleep(1000))
    before = getCpuMilliseconds(daemonPid);
}

export interface ReportRow {
  label: string;
  measured: string;
  target?: string;
  isMet?: boolean;
}

export function printReport(heading: string, rows: ReportRow[]) {
  const formatResult = ({ isMet }: ReportRow) => (isMet === undefined ? '' : isMet ? 'met' : 'MISSED');
  console.log(
    `\n${heading}\n${formatTable(rows.map((row) => [`  ${row.label}`, row.measured, row.target ?? '', formatResult(row)]))}`,
  );
}

/** Runs `callback` in a temporary `TestEnvironment`. */
export async function withTestEnvironment<T>(callback: (environment: TestEnvironment) => Promise<T>) {
  const environment = new TestEnvironment();
  try {
    return await callback(environment);
  } finally {
    await environment.close();
  }
}
