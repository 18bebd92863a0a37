import { getLastEventIdBefore, listBatchEvents, searchEvents } from '../../store/event-search.ts';
import type { LogEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import type { LaunchStage } from './readiness.ts';

/** One agent's launch stage, and the event that set it. */
export interface BatchMember {
  readonly name: string;
  readonly stage: LaunchStage;
  readonly event: LogEvent;
}

export interface LaunchBatch {
  readonly id: string;
  readonly launcher: string;
  readonly timestamp: string;
  readonly members: readonly BatchMember[];
}

const recentMs = 60_000;

const stageByAction: Readonly<Record<string, LaunchStage>> = {
  created: 'launching',
  launch_blocked: 'blocked',
  ready: 'ready',
  started: 'ready',
  launch_failed: 'failed',
  stopped: 'failed',
};

/** Reconstructs a batch from the event log, so the result is unchanged after its agents stop or are resumed. */
export function findBatch(store: Store, id: string, upToId = Number.POSITIVE_INFINITY): LaunchBatch | undefined {
  const events = listBatchEvents(store, id).filter((event) => event.id <= upToId);
  const members = new Map<string, BatchMember>();
  for (const event of events) {
    const stage = stageByAction[String(event.data.action)];
    const previousStage = members.get(event.instance)?.stage;
    const isFinal = previousStage === 'ready' || previousStage === 'failed';
    if (stage && (!isFinal || stage === 'launching'))
      members.set(event.instance, { name: event.instance, stage, event });
  }
  const [first] = events;
  return first && { id, launcher: String(first.data.by), timestamp: first.timestamp, members: [...members.values()] };
}

/** Lists the ids of local batches created within `recentMs`, limited to those of `launcher` if it is defined. */
export function listRecentBatchIds(store: Store, launcher: string | undefined): string[] {
  const creations = searchEvents(
    store,
    { action: ['created'] },
    -1,
    getLastEventIdBefore(store, Date.now() - recentMs),
  );
  const matching = creations.filter(
    ({ instance, data }) => data.batch_id && !instance.includes(':') && (launcher ?? data.by) === data.by,
  );
  return [...new Set(matching.map(({ data }) => String(data.batch_id)))];
}

export function listMembersAtStage(batches: readonly LaunchBatch[], stage: LaunchStage): BatchMember[] {
  return batches.flatMap(({ members }) => members.filter((member) => member.stage === stage));
}
