import { type ChildProcess, fork } from 'node:child_process';
import PQueue from 'p-queue';
import { HcomError } from '../../../lib/errors.ts';
import type { UserQuery } from '../../../store/user-sql.ts';
import { getProgramPath } from '../../runtime/package.ts';

export interface SqlRequest {
  readonly path: string;
  readonly queries: readonly UserQuery[];
}

export type SqlResult = { readonly rows: unknown[]; readonly errorMessage?: never } | { readonly errorMessage: string };

const maxProcesses = 4;
const startTimeoutMs = 30_000;
const idleTimeoutMs = 60_000;

const queue = new PQueue({ concurrency: maxProcesses });
const idleProcesses = new Map<ChildProcess, NodeJS.Timeout>();

/**
 * Runs user SQL in a child process, because a running query can be stopped only by killing its process.
 * Resolves with one result per query, or undefined if the batch exceeded `timeoutMs` or the memory limit.
 */
export function runQueriesInPool(request: SqlRequest, timeoutMs: number): Promise<SqlResult[] | undefined> {
  return queue.add(async () => {
    const child = takeIdleProcess() ?? (await startSqlProcess());
    child.send(request);
    const results = await waitForMessage<SqlResult[]>(child, timeoutMs);
    if (results) idleProcesses.set(child, setTimeout(killSqlProcess, idleTimeoutMs, child).unref());
    return results;
  });
}

function takeIdleProcess(): ChildProcess | undefined {
  // Take the most recently used process, so that the others reach `idleTimeoutMs`.
  const child = [...idleProcesses.keys()].at(-1);
  if (child) removeFromPool(child);
  return child;
}

async function startSqlProcess(): Promise<ChildProcess> {
  const child = fork(getProgramPath('sql'), { env: {}, execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  child.on('error', () => killSqlProcess(child)).on('exit', () => removeFromPool(child));
  if (await waitForMessage(child, startTimeoutMs)) return child;
  throw new HcomError('the process that runs --sql did not start. Try again, or see: hcom status');
}

function waitForMessage<Message>(child: ChildProcess, timeoutMs: number): Promise<Message | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(killSqlProcess, timeoutMs, child);
    const settle = (message?: Message): void => {
      clearTimeout(timer);
      child.off('message', settle).off('close', onClose);
      resolve(message);
    };
    const onClose = (): void => settle();
    child.on('message', settle).on('close', onClose);
  });
}

function killSqlProcess(child: ChildProcess): void {
  removeFromPool(child);
  child.kill('SIGKILL');
}

function removeFromPool(child: ChildProcess): void {
  clearTimeout(idleProcesses.get(child));
  idleProcesses.delete(child);
}
