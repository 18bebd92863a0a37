import { setTimeout as sleep } from 'node:timers/promises';
import { getArchive } from '../../core/events/archives.ts';
import { summarizeNewBlocks } from '../../core/events/summarize-blocks.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import { deleteEvents, insertEvents, listOldestStatusEvents } from '../../store/archive.ts';
import { findLastSummarizedBlock, getEventBlockIndex, summarizeBlock } from '../../store/block-summaries.ts';
import { type EventRow, formatTimestamp, getLastEventId } from '../../store/events.ts';
import { Store } from '../../store/store.ts';

const archiveIntervalMs = 3_600_000;
/** Events more than this many ids back are archived once they are an hour old, without waiting for `archive_days`. */
const retainedEventCount = 200_000;
const batchSize = 500;
const pauseMs = 50;
const summaryDebounceMs = 1000;

/** Keeps the log small and fast to search. Only status events are archived; messages stay, read or unread. */
export function startArchiveService(daemon: Daemon): void {
  const archiveDueEvents = async (): Promise<void> => {
    while (await archiveNextBatch(daemon.runtime)) await sleep(pauseMs, undefined, { signal: daemon.signal });
  };
  daemon.runInBackground(archiveDueEvents);
  daemon.runEvery(archiveIntervalMs, archiveDueEvents);
  daemon.onChange(() => summarizeNewBlocks(daemon.runtime.store), summaryDebounceMs);
}

/** Commits events to the archive before deleting them from the log, so a crash can duplicate but not lose them. */
async function archiveNextBatch(runtime: RuntimeContext): Promise<boolean> {
  const { store, paths } = runtime;
  const rows = listDueEvents(runtime);
  const month = rows[0]?.timestamp.slice(0, 7);
  if (month === undefined) return false;
  const { directory, database } = getArchive(paths, `status-${month.replace(/\D/g, '-')}`);
  ensurePrivateDirectory(directory);
  const archive = new Store(database, () => {});
  const batch = rows.filter(({ timestamp }) => timestamp.startsWith(month));
  await archive.writeDurably(() => insertEvents(archive, batch)).finally(() => archive.close());
  store.write(() => deleteEvents(store, batch));
  // Rebuild the affected block summaries, which would otherwise keep the archived events' text.
  for (const block of new Set(batch.map(({ id }) => getEventBlockIndex(id)))) {
    if (block <= (findLastSummarizedBlock(store) ?? -1)) summarizeBlock(store, block);
  }
  return true;
}

function listDueEvents({ store, config }: RuntimeContext): EventRow[] {
  const days = config.getNumber('archive_days');
  if (days === 0) return [];
  const ageCutoff = formatTimestamp(Date.now() - days * 86_400_000);
  const minimumAgeCutoff = formatTimestamp(Date.now() - archiveIntervalMs);
  const countCutoffId = getLastEventId(store) - retainedEventCount;
  return listOldestStatusEvents(store, batchSize).filter(
    ({ id, timestamp }) => timestamp < (id <= countCutoffId ? minimumAgeCutoff : ageCutoff),
  );
}
