import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setStatus } from '../../core/lifecycle/status.ts';
import { formatSenderLabel } from '../../core/messaging/envelope.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { waitForCondition } from '../../core/runtime/wait.ts';
import { getErrorCode, HcomError } from '../../lib/errors.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import { acquireLock } from '../../store/lock.ts';
import { deliverToInbox, ensureInboxFile } from './deliver.ts';
import { computeDigest } from './digest.ts';
import { heartbeatIntervalMs, writeHeartbeat } from './heartbeat.ts';
import { InboxCollector } from './inbox-collector.ts';
import { enterInboxDirectory, parseInboxOwner } from './inbox-directory.ts';
import { MemoryWatcher } from './memory-watcher.ts';
import type { BridgeDirectories } from './resolve-directories.ts';

export interface BridgeOptions {
  readonly signal: AbortSignal;
  onReady(): void;
  /** Prints a progress line for the user. */
  report(line: string): void;
}

/** Polling covers file systems without change events, and recipients that have just joined. */
const pollIntervalMs = 900;

/** A line's author cannot be verified, so a directory serves only one agent. Returns the function that unlocks it. */
export function lockInboxDirectory({ paths }: RuntimeContext, directory: string): () => void {
  const release = acquireLock(
    join(ensurePrivateDirectory(join(paths.home, 'run')), `bridge-${computeDigest(directory)}.lock`),
    0,
  );
  if (release) return release;
  throw new HcomError(`another bridge serves ${directory}. Give each agent its own directory with --dir.`);
}

/** Copies messages between the event log and the inbox directory until the agent is stopped or `signal` aborts. */
export async function runBridge(
  runtime: RuntimeContext,
  agent: Agent,
  directories: BridgeDirectories,
  { signal, onReady, report }: BridgeOptions,
): Promise<void> {
  const { store, changeNotifier } = runtime;
  const collector = new InboxCollector(runtime, agent, report);
  const memoryWatcher =
    directories.memory === undefined
      ? undefined
      : new MemoryWatcher(store, agent, directories.memory, directories.inboxDirectory);
  const [isPollDue, isHeartbeatDue] = [createIntervalCheck(pollIntervalMs), createIntervalCheck(heartbeatIntervalMs)];
  let watched: { readonly inode: number; readonly watcher?: FSWatcher } | undefined;
  let hasNewLines = true;
  const signalNewLines = (): void => {
    hasNewLines = true;
    changeNotifier.notify();
  };
  const watchInboxDirectory = (): void => {
    const inode = enterInboxDirectory(directories.inboxDirectory);
    if (inode === watched?.inode) return;
    watched?.watcher?.close();
    watched = { inode, watcher: watchInboxFiles(directories.inboxDirectory, signalNewLines) };
    ensureInboxFile(agent.name);
  };
  const collectLines = async (): Promise<void> => {
    const startedAt = performance.now();
    hasNewLines = false;
    if (!(await collector.collectLines())) return;
    // Blocked writers retry only at intervals, so release the write lock for half of the time during a backlog.
    await sleep(performance.now() - startedAt);
    signalNewLines();
  };
  const checkMemory = (): void => {
    const id = memoryWatcher?.checkForChanges();
    if (id) report(`#${id} announced a change of memory`);
  };
  const exchangeMessages = async (): Promise<void> => {
    const isPoll = isPollDue();
    watchInboxDirectory();
    if (hasNewLines || isPoll) await collectLines();
    for (const message of await deliverToInbox(store, agent))
      report(`#${message.id} came from ${formatSenderLabel(store, message)}`);
    if (isPoll) checkMemory();
    if (isHeartbeatDue()) writeHeartbeat(store, agent, 'running');
  };

  try {
    watchInboxDirectory();
    checkMemory();
    setStatus(store, agent, { value: 'listening', context: 'ready' });
    onReady();
    const runIteration = async (): Promise<true | undefined> =>
      findLiveRun(store, agent) ? exchangeMessages().then(() => undefined, ignoreEnoent) : true;
    await waitForCondition(runtime, runIteration, { timeoutMs: Number.POSITIVE_INFINITY, signal });
  } finally {
    watched?.watcher?.close();
    if (watched) writeFinalHeartbeat(runtime, agent, directories);
  }
}

/** Returns undefined if the system has no file watcher left. Polling then finds the new lines. */
function watchInboxFiles(directory: string, onChange: () => void): FSWatcher | undefined {
  try {
    return watch(directory, (_, name) => (!name || parseInboxOwner(name)) && onChange());
  } catch {
    return undefined;
  }
}

function writeFinalHeartbeat(
  { store }: RuntimeContext,
  agent: Agent,
  { inboxDirectory: directory }: BridgeDirectories,
): void {
  try {
    enterInboxDirectory(directory);
    writeHeartbeat(store, agent, 'stopped');
  } catch {
    // An unusable directory may be the reason why the bridge is stopping.
  }
}

/** A file may be deleted during an iteration; the next iteration handles its absence. */
function ignoreEnoent(error: unknown): undefined {
  if (getErrorCode(error) !== 'ENOENT') throw error;
}

/** Returns a predicate that is true on its first call, and then once per `intervalMs`. */
function createIntervalCheck(intervalMs: number): () => boolean {
  let nextDueAt = 0;
  return () => {
    if (performance.now() < nextDueAt) return false;
    nextDueAt = performance.now() + intervalMs;
    return true;
  };
}
