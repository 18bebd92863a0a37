import { statusIcons } from '../../../core/lifecycle/overview.ts';
import { getDisplayState } from '../../../features/notifications/status-counts.ts';
import { formatAge, toSingleLine } from '../../../lib/text/format.ts';
import type { Agent, StatusValue } from '../../../store/agent-record.ts';
import type { LogEvent } from '../../../store/events.ts';
import type { MessageData } from '../../../store/messages.ts';
import { createSpan, type Line, type Span } from '../display/line.ts';
import type { QueryCache } from '../query-cache.ts';
import { describeActivity } from './agents.ts';
import { formatTimestamp, renderNote, stateStyles, styles } from './theme.ts';

const maxTextLength = 200;

/** Renders an agent's events up to `lastVisibleId`, oldest first, each with its time and duration. */
export function renderActivity(queryCache: QueryCache, agent: Agent, lastVisibleId: number, height: number): Line[] {
  const events = queryCache.listActivityEvents(agent.name, lastVisibleId, 'back', Math.max(0, height));
  const [following] = queryCache.listActivityEvents(agent.name, lastVisibleId, 'forth', 1);
  if (events.length === 0) return [renderNote('Nothing has happened yet.')];
  const lines = events.map((event, index) => {
    const next = events[index - 1] ?? following;
    const durationMs = (next ? Date.parse(next.timestamp) : Date.now()) - Date.parse(event.timestamp);
    return [
      createSpan(` ${formatTimestamp(event.timestamp)} ${formatAge(durationMs).padStart(4)} `, styles.faint),
      renderEvent(queryCache, agent, event),
    ];
  });
  return lines.reverse();
}

function renderEvent(queryCache: QueryCache, agent: Agent, { type, data }: LogEvent): Span {
  if (type === 'status' && Object.hasOwn(statusIcons, String(data.status))) {
    const status = {
      value: data.status as StatusValue,
      context: String(data.context),
      detail: String(data.detail ?? ''),
    };
    const agentAtEvent = { ...agent, status, isPaused: undefined, device: undefined };
    return createSpan(
      `${statusIcons[status.value]} ${describeActivity(agentAtEvent)}`,
      stateStyles[getDisplayState(agentAtEvent)],
    );
  }
  if (type === 'message') {
    const { mentions, text } = data as unknown as MessageData;
    const recipients = mentions.slice(0, 3).map((name) => queryCache.getDisplayName(name));
    return createSpan(`✉ to ${recipients.join(', ') || 'all'}: ${toSingleLine(text, maxTextLength)}`, styles.message);
  }
  const parts = [type !== 'life' && type, String(data.action ?? '').replaceAll('_', ' '), data.reason ?? data.title];
  return createSpan(`· ${toSingleLine(parts.filter(Boolean).join(': '), maxTextLength)}`, styles.faint);
}
