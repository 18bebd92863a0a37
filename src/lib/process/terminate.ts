import { waitUntil } from '../async/wait-until.ts';
import { isRunning, listProcesses, type ProcessId, type ProcessInfo } from './process-table.ts';
import { sendSignal } from './run-process.ts';

const gracePeriodMs = 2000;

/** Sends SIGTERM, then SIGKILL, to `roots` and their descendants. Skips `excludedPids` and their subtrees. */
export async function terminateTrees(roots: readonly ProcessId[], excludedPids: readonly number[]): Promise<void> {
  const targets = listProcessTrees(roots, excludedPids);
  await signalAndWait(targets, 'SIGTERM');
  // List again, to include children that were started during the grace period.
  const remaining = targets.some(isRunning) ? listProcessTrees(targets, excludedPids) : [];
  await signalAndWait(remaining, 'SIGKILL');
}

function listProcessTrees(roots: readonly ProcessId[], excludedPids: readonly number[]): ProcessInfo[] {
  const table = listProcesses().filter(({ pid }) => !excludedPids.includes(pid));
  const tree = new Set(table.filter((row) => roots.some(({ pid, start }) => pid === row.pid && start === row.start)));
  for (const { pid } of tree) {
    for (const row of table) if (row.parent === pid || row.group === pid) tree.add(row);
  }
  return [...tree];
}

async function signalAndWait(processes: readonly ProcessId[], signal: NodeJS.Signals): Promise<void> {
  for (const { pid } of processes) sendSignal(pid, signal);
  await waitUntil(() => !processes.some(isRunning), { timeoutMs: gracePeriodMs });
}
