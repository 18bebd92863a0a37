import { renameSync, rmSync } from 'node:fs';
import { deleteOtherAgents } from '../../core/agents/transitions.ts';
import { type Archive, getArchive } from '../../core/events/archives.ts';
import { markStopped } from '../../core/lifecycle/stop.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { getErrorMessage, HcomError } from '../../lib/errors.ts';
import { ensurePrivateDirectory, syncDirectory } from '../../lib/fs/files.ts';
import { isPidInUse, isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents, listStoppedAgents } from '../../store/agents.ts';
import type { UnreadSummary } from '../../store/deliveries.ts';
import { summarizeUnreadByRecipient } from '../../store/deliveries.ts';
import { appendEvent } from '../../store/events.ts';
import { clearLog, completeCopy, copyLog } from '../../store/reset.ts';
import type { Store } from '../../store/store.ts';

export interface ResetResult {
  readonly archive: Archive;
  readonly stopped: readonly Agent[];
  /** Agents whose processes are still running. Their records are kept for `hcom kill`. */
  readonly running: readonly Agent[];
  /** For each recipient, its messages that are now only in the archive. */
  readonly unread: ReadonlyMap<string, UnreadSummary>;
}

/**
 * Archives the log, stops all agents and clears the log. The bulk copy runs concurrently with other writers. One short
 * transaction then copies their writes and clears the log, so no write is lost and a failure changes nothing.
 */
export async function resetLog({ store, paths }: RuntimeContext, by: string): Promise<ResetResult> {
  const time = new Date().toISOString().replace('T', '_').replace(/[:Z]/g, '');
  const archive = getArchive(paths, `session-${time}`);
  const temporaryPath = `${archive.database}.part`;
  runArchiveWrite(archive, () => ensurePrivateDirectory(archive.directory));
  try {
    runArchiveWrite(archive, () => copyLog(paths.database, temporaryPath));
    return await store.writeDurably(() => {
      runArchiveWrite(archive, () => {
        completeCopy(paths.database, temporaryPath);
        publishArchive(temporaryPath, archive);
      });
      return stopAgentsAndClearLog(store, archive, by);
    });
  } finally {
    rmSync(temporaryPath, { force: true });
  }
}

function stopAgentsAndClearLog(store: Store, archive: Archive, by: string): ResetResult {
  const stopped = listLiveAgents(store).filter(({ kind }) => kind !== 'remote');
  const unread = summarizeUnreadByRecipient(store);
  for (const agent of stopped) markStopped(store, agent, { by, reason: 'reset' });
  const running = listStoppedAgents(store, -1).filter(
    ({ process }) => process && isPidInUse(process.pid) && isRunning(process),
  );
  appendEvent(store, 'life', 'sys_[hcom]', { action: 'reset', by, archive: archive.name });
  clearLog(store);
  deleteOtherAgents(store, [...running, ...listLiveAgents(store)]);
  return { archive, stopped, running, unread };
}

/** Syncs the directory, because the rename must be durable before the log is cleared. */
function publishArchive(temporaryPath: string, { directory, database }: Archive): void {
  renameSync(temporaryPath, database);
  syncDirectory(directory);
}

function runArchiveWrite({ database }: Archive, write: () => unknown): void {
  try {
    write();
  } catch (cause) {
    throw new HcomError(`cannot write ${database}: ${getErrorMessage(cause)}. Nothing was reset.`, { cause });
  }
}
