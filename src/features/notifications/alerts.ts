import { getDisplayName, resolveDisplayName, userName } from '../../core/agents/names.ts';
import type { EventRangeHandler } from '../../core/events/tail.ts';
import { tailEventLog } from '../../core/events/tail.ts';
import { describeStatus } from '../../core/lifecycle/overview.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import { usageLimitContext } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { type LogEvent, readEventPage } from '../../store/events.ts';
import { findStatusEventBefore } from '../../store/history.ts';
import type { MessageData } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { type Alert, createAlertSender } from './notify.ts';

const cursorName = 'alerts';
const debounceMs = 50;

/** A new daemon alerts on events logged while no daemon ran, up to this count and age. */
const backlogLimits = { events: 1000, ms: 5 * 60_000 };

/** Alerts the user once for each condition that only the user can resolve. */
export function startAlertService(daemon: Daemon): void {
  const { store } = daemon.runtime;
  const notify = createAlertSender(daemon);
  const cutoffTime = Date.now() - backlogLimits.ms;
  const sendAlerts: EventRangeHandler = async ({ afterId, upToId }, advanceCursor) => {
    // Keyed by text: an agent that has shown two dialogs in this range now waits at only one.
    const alertsByText = new Map<string, Alert>();
    const events = readEventPage(store, afterId, upToId, upToId - afterId);
    for (const event of events) {
      const alert = Date.parse(event.timestamp) >= cutoffTime && createAlert(store, event);
      if (alert) alertsByText.set(alert.text, alert);
    }
    // The cursor is stored first, so that a daemon that dies while it notifies does not cause a second alert.
    advanceCursor(events.at(-1)?.id ?? upToId, alertsByText.size > 0 ? [() => {}] : []);
    if (alertsByText.size > 0) await notify([...alertsByText.values()]);
  };
  tailEventLog(daemon, cursorName, sendAlerts, { debounceMs, maxBacklog: backlogLimits.events });
}

function createAlert(store: Store, event: LogEvent): Alert | undefined {
  if (event.type === 'message') return createMessageAlert(store, event.data as unknown as MessageData);
  if (event.type === 'life') return createLifecycleAlert(store, event);
  if (event.type === 'hook') return createHookAlert(store, event);
  return event.type === 'status' && event.data.status === 'blocked' ? createBlockedAlert(store, event) : undefined;
}

function createMessageAlert(store: Store, { from, mentions, intent, text }: MessageData): Alert | undefined {
  if (!mentions.includes(userName) || from === userName || intent === 'ack') return undefined;
  const agent = resolveDisplayName(store, from);
  return { kind: 'mail', agent, text: `${agent} writes: ${toSingleLine(text, 200)}` };
}

function createLifecycleAlert(store: Store, { instance, data }: LogEvent): Alert | undefined {
  const record = data.reason === undefined ? undefined : findAgent(store, instance);
  if (!record) return undefined;
  const agent = getDisplayName(record);
  if (data.action === 'paused') {
    return { kind: 'paused', agent, text: `${agent} is paused after ${data.reason}. To continue: hcom unpause all` };
  }
  // If an agent spawned it, that agent is notified instead.
  if (data.action === 'launch_failed' && !record.spawner) {
    return {
      kind: 'launch-failed',
      agent,
      text: `${agent} failed to start: ${toSingleLine(String(data.reason), 200)}`,
    };
  }
  // If the agent is blocked or paused, the user has already been alerted to that cause.
  if (data.action !== 'mail_held' || record.isPaused || record.status.value === 'blocked') return undefined;
  return { kind: 'held', agent, text: `mail for ${agent} is held: ${data.reason}` };
}

/** Alerts on a leaked secret, or on a user hook that failed to load. */
function createHookAlert(store: Store, { instance, data }: LogEvent): Alert | undefined {
  if (data.hook !== 'secret-warning' && data.hook !== 'loading') return undefined;
  const agent = resolveDisplayName(store, instance.replace(/^ext_/, ''));
  return { kind: 'hook', agent, text: `${agent}: ${toSingleLine(String(data.message), 300)}` };
}

function createBlockedAlert(store: Store, event: LogEvent): Alert | undefined {
  const record = findAgent(store, event.instance);
  if (record?.status.value !== 'blocked' || isDuplicateBlock(store, event)) return undefined;
  const agent = getDisplayName(record);
  const { context } = record.status;
  const kind = context === usageLimitContext ? 'usage-limit' : context === 'question' ? 'question' : 'approval';
  return { kind, agent, text: `${agent} is ${describeStatus(record)}` };
}

/** One dialog can be reported twice: by a repeated hook, or by a hook after the screen parser detected it. */
function isDuplicateBlock(store: Store, { id, instance, data }: LogEvent): boolean {
  const previous = findStatusEventBefore(store, instance, id)?.data;
  if (previous?.status !== 'blocked') return false;
  if (previous.context === usageLimitContext || data.context === usageLimitContext)
    return previous.context === data.context;
  return previous.context === 'pty:approval' || previous.detail === data.detail;
}
