import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { getErrorCode } from '../errors.ts';

/** Pids are reused, so a process is identified by its pid and its start time. */
export interface ProcessId {
  readonly pid: number;
  readonly start: string;
}

export interface ProcessInfo extends ProcessId {
  readonly parent: number;
  readonly group: number;
  /** The program's name, in lower case. */
  readonly name: string;
  /** Identifies its controlling terminal, if it has one. */
  readonly tty: string | undefined;
}

const hasProc = process.platform === 'linux';
let bootId: string | undefined;
let currentProcess: ProcessId | undefined;

/** Returns undefined for a process that has exited, including a zombie. */
export function findProcess(pid: number): ProcessInfo | undefined {
  const found = lookUpProcess(pid);
  return found === 'unknown' ? undefined : found;
}

export function listProcesses(): ProcessInfo[] {
  if (!hasProc) return runPs(['-A']) ?? [];
  return readdirSync('/proc').flatMap((entry) => (/^\d+$/.test(entry) && findProcess(Number(entry))) || []);
}

/** Identifies the set of pids that this process can see. Only Linux has more than one. */
export function getPidNamespace(): string | undefined {
  return hasProc ? readlinkSync('/proc/self/ns/pid') : undefined;
}

export function identifyProcess(pid: number): ProcessId | undefined {
  const found = findProcess(pid);
  return found && { pid, start: found.start };
}

export function findParentProcess(pid: number): ProcessId | undefined {
  const found = findProcess(pid);
  return found && identifyProcess(found.parent);
}

export function getCurrentProcess(): ProcessId {
  currentProcess ??= identifyProcess(process.pid) ?? { pid: process.pid, start: '' };
  return currentProcess;
}

/** A lookup that fails, as at the limit of open files, is no evidence of an exit. */
export function isRunning({ pid, start }: ProcessId): boolean {
  const found = lookUpProcess(pid);
  return found === 'unknown' ? isPidInUse(pid) : found?.start === start;
}

/** Much cheaper than `isRunning`, but also true for a zombie or a reused pid. */
export function isPidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) === 'EPERM';
  }
}

/** Whether `pid` is `ancestor`, one of its descendants, or an orphaned job in its process group. */
export function isDescendantProcess(pid: number, ancestor: number): boolean {
  for (const current of iterateAncestors(pid)) {
    if (current.pid === ancestor || current.parent === ancestor || current.group === ancestor) return true;
  }
  return false;
}

/** A process and then its ancestors, as far as they are visible. */
export function* iterateAncestors(pid = process.pid): Generator<ProcessInfo> {
  for (
    let current = findProcess(pid);
    current;
    current = current.parent > 0 ? findProcess(current.parent) : undefined
  ) {
    yield current;
  }
}

/** Whether a process in the group of `leader` is blocked in a read of its terminal. Only Linux shows that. */
export function isReadingTerminal(leader: ProcessId): boolean {
  const isReading = ({ pid }: ProcessId): boolean => {
    try {
      // The kernel function in which `n_tty_read` sleeps, or that function itself before Linux 3.19.
      return /^(wait_woken|n_tty_read)$/.test(readFileSync(`/proc/${pid}/wchan`, 'utf8'));
    } catch {
      return false;
    }
  };
  return hasProc && (isReading(leader) || listProcesses().some((row) => row.group === leader.pid && isReading(row)));
}

function lookUpProcess(pid: number): ProcessInfo | 'unknown' | undefined {
  if (hasProc) return readProc(pid);
  const rows = runPs(['-p', String(pid)]);
  return rows ? rows[0] : 'unknown';
}

function readProc(pid: number): ProcessInfo | 'unknown' | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch (error) {
    return ['ENOENT', 'ESRCH'].includes(getErrorCode(error)) ? undefined : 'unknown';
  }
  // The command name precedes these fields, and may contain spaces and parentheses.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ', 20);
  if (fields[0] === 'Z') return undefined;
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    start: `${bootId}:${fields[19]}`,
    name: stat.slice(stat.indexOf('(') + 1, nameEnd).toLowerCase(),
    tty: fields[4] === '0' ? undefined : fields[4],
  };
}

/** Returns undefined if `ps` fails, which includes a `selection` that matches no process. */
export function runPs(selection: readonly string[]): ProcessInfo[] | undefined {
  let listing: string;
  try {
    const columns = ['pid', 'ppid', 'pgid', 'stat', 'tty', 'lstart', 'comm'].flatMap((column) => ['-o', `${column}=`]);
    listing = execFileSync('/bin/ps', [...selection, ...columns], { encoding: 'utf8', env: { TZ: 'UTC' } });
  } catch {
    return undefined;
  }
  // `lstart` ends with the year, and `comm` may contain spaces.
  const rows = listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\S+) +(.*?:\d\d \d{4}) +(.*)$/gm);
  return [...rows].map(([, pid, parent, group, tty = '?', start, path = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    start: String(start),
    name: basename(path).toLowerCase(),
    tty: tty.startsWith('?') ? undefined : tty,
  }));
}
