import { toSingleLine, truncateText } from '../../lib/text/format.ts';
import { sortKeys } from '../../lib/text/json.ts';
import type { EventData, LogEvent } from '../../store/events.ts';

/** Fields of `data` that are omitted unless `isFull` is set. */
const internalFields = new Set(['scope', 'sender_kind', 'delivered_to', 'mentions', 'reply_to', 'round', 'snapshot']);
const maxDetailLength = 60;

export interface EventFormatOptions {
  readonly isFull?: boolean;
  /** Fields that are neither omitted nor truncated, because the query filters on them. */
  readonly preservedFields?: readonly string[];
}

/** Formats events as JSON lines with sorted keys. */
export function formatEventLines(events: readonly LogEvent[], options: EventFormatOptions = {}): string {
  return events.map((event) => formatEventLine(event, options)).join('');
}

export function formatEventLine(
  { id, timestamp, type, instance, data }: LogEvent,
  options: EventFormatOptions = {},
): string {
  const ts = options.isFull ? timestamp : timestamp.slice(0, 19);
  const outputData = options.isFull ? sortKeys(data) : abbreviateData(data, options.preservedFields ?? []);
  return `${JSON.stringify({ data: outputData, id, instance, ts, type })}\n`;
}

/** Formats a one-line summary: `#12 | status | luna | active | tool:Bash | npm test`. */
export function formatEventSummary({ id, type, instance, data }: LogEvent): string {
  const truncateValue = (value: unknown, length: number): string => toSingleLine(String(value ?? ''), length);
  const detailsByType: Readonly<Record<string, readonly string[]>> = {
    message: [`from:${truncateValue(data.from, 80)}`, `"${truncateValue(data.text, 60)}"`],
    status: [
      truncateValue(data.status, 20),
      truncateValue(data.context, 80),
      formatPathSuffix(data) ?? truncateValue(data.detail, 40),
    ],
    life: [truncateValue(data.action, 40), `by:${truncateValue(data.by, 80)}`],
    bundle: [truncateValue(data.bundle_id, 20), truncateValue(data.title, 60)],
  };
  return [`#${id}`, type, instance, ...(detailsByType[type] ?? [])].filter(Boolean).join(' | ');
}

/** Converts a filter field to its command-line flag: `replyTo` becomes `--reply-to`. */
export function toFilterFlag(field: string): string {
  return `--${field.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** Truncates the first path in `files` from the left, since the end of a path is more informative. */
function formatPathSuffix({ files }: EventData): string | undefined {
  const path = Array.isArray(files) ? toSingleLine(String(files[0]), 4096) : undefined;
  return path && path.length > 40 ? `…${path.slice(-39)}` : path;
}

function abbreviateData(data: EventData, preservedFields: readonly string[]): EventData {
  const abbreviated: Record<string, unknown> = {};
  for (const field of Object.keys(data).sort()) {
    if (!internalFields.has(field) || preservedFields.includes(field)) abbreviated[field] = sortKeys(data[field]);
  }
  const { detail } = abbreviated;
  if (typeof detail === 'string' && detail.length > maxDetailLength && !preservedFields.includes('detail')) {
    abbreviated.detail = `${truncateText(detail, maxDetailLength)}...`;
  }
  return abbreviated;
}
