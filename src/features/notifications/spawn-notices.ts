import { getDisplayName, resolveDisplayName } from '../../core/agents/names.ts';
import { postDigest } from '../../core/events/digest.ts';
import { findEvents } from '../../core/events/search.ts';
import { tailEventLog } from '../../core/events/tail.ts';
import { findBatch, listMembersAtStage } from '../../core/launch/launch-batches.ts';
import { describeStatus } from '../../core/lifecycle/overview.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import type { LogEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';

const queries = [{ action: ['ready', 'launch_failed', 'launch_blocked', 'stopped'] }, { status: ['blocked'] }];
/** `launch_failed` has its own notice, and a renamed agent has not stopped. */
const ignoredStopReasons = ['launch_failed', 'renamed'];

/** Notifies a spawner, without a subscription, when its spawned agents become ready, are blocked or stop. */
export function startSpawnNoticeService(daemon: Daemon): void {
  const { runtime } = daemon;
  const { store } = runtime;
  tailEventLog(daemon, 'spawners', async (idRange, advanceCursor) => {
    const range = { ...idRange, limit: 1000, from: 'newest' } as const;
    const events = (await Promise.all(queries.map((query) => findEvents(runtime, query, range)))).flat();
    const notices = events.sort((a, b) => a.id - b.id).flatMap((event) => buildSpawnNotices(store, event));
    const effects = notices.map(
      ({ to, topic, line }) =>
        () =>
          postDigest(store, to, topic, [line], { from: '[hcom-launcher]' }),
    );
    advanceCursor(idRange.upToId, effects);
  });
}

function buildSpawnNotices(store: Store, event: LogEvent): { to: string; topic: string; line: string }[] {
  const agent = findAgent(store, event.instance);
  // An agent whose pane never opened has no record, so the event's `by` identifies the spawner.
  const to = agent ? agent.spawner : event.data.action === 'launch_failed' && String(event.data.by);
  if (!to || event.instance.includes(':')) return [];
  const lines =
    event.type === 'status'
      ? [formatBlockedNotice(agent)]
      : [formatFailureNotice(store, event, to), formatReadyNotice(store, event)];
  // One topic per event type, so that frequent blocked notices cannot displace lifecycle notices in a digest.
  return lines.flatMap((line) => (line ? { to, topic: `spawned-${event.type}`, line } : []));
}

function formatBlockedNotice(agent: Agent | undefined): string | undefined {
  if (agent?.status.value !== 'blocked' || agent.status.context === 'launch_blocked') return undefined;
  return `${getDisplayName(agent)} is ${describeStatus(agent)}. See: hcom term ${agent.name}`;
}

function formatFailureNotice(store: Store, { instance, data }: LogEvent, spawner: string): string | undefined {
  const reason = toSingleLine(String(data.reason), 500);
  if (data.action === 'launch_failed') return `Launch failed: ${instance}: ${reason} (batch: ${data.batch_id})`;
  if (data.action === 'launch_blocked') return `Launch blocked: ${instance}: ${reason} (batch: ${data.batch_id})`;
  if (data.action !== 'stopped' || data.by === spawner || ignoredStopReasons.includes(reason)) return undefined;
  const by = [instance, 'hcom'].includes(String(data.by)) ? '' : ` by ${data.by}`;
  return `${resolveDisplayName(store, instance)} is gone: ${reason}${by}`;
}

/** Returns a notice only for the event that makes the batch's last agent ready or failed. */
function formatReadyNotice(store: Store, { id, data }: LogEvent): string | undefined {
  const batch = findBatch(store, String(data.batch_id), id);
  if (!batch?.members.some(({ event }) => event.id === id)) return undefined;
  const ready = listMembersAtStage([batch], 'ready').map(({ name }) => name);
  const failed = listMembersAtStage([batch], 'failed');
  if (ready.length === 0 || ready.length + failed.length < batch.members.length) return undefined;
  const countText = failed.length === 0 ? `All ${ready.length}` : `${ready.length} of ${batch.members.length}`;
  return `${countText} instances ready: ${ready.join(', ')} (batch: ${batch.id})`;
}
