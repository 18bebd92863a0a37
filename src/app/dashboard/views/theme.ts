import type { DisplayState } from '../../../features/notifications/status-counts.ts';
import { createSpan, fitLine, getLineWidth, type Line, type Style } from '../display/line.ts';

// Uses only the terminal's palette and default background, so that any theme stays legible. Colour is never the only
// indicator: a word or an icon carries the same information.
export const styles = {
  strong: { attributes: '1' },
  faint: { attributes: '2' },
  selected: { attributes: '1;7' },
  success: { colour: '32' },
  urgent: { attributes: '1', colour: '31' },
  message: { colour: '35' },
  accent: { attributes: '1', colour: '36' },
} as const satisfies Record<string, Style>;

export const stateStyles: Readonly<Record<DisplayState, Style>> = {
  starting: styles.faint,
  idle: {},
  working: styles.success,
  blocked: styles.urgent,
};

export function renderPanelHeading(title: Line, width: number): Line {
  const dashes = '─'.repeat(Math.max(0, width - getLineWidth(title) - 3));
  return fitLine([createSpan('─ ', styles.faint), ...title, createSpan(` ${dashes}`, styles.faint)], width);
}

export function renderNote(text: string): Line {
  return [createSpan(` ${text}`, styles.faint)];
}

export type Hint = readonly [keys: string, action: string];

/** Drops hints from the end until the line fits `width`, but always keeps the last hint. */
export function renderHints(hints: readonly Hint[], width: number): Line {
  const parts = hints.map(([keys, action]) => [
    createSpan(` ${keys}`, styles.accent),
    createSpan(` ${action} `, styles.faint),
  ]);
  while (parts.length > 1 && getLineWidth(parts.flat()) > width) parts.splice(-2, 1);
  return parts.flat();
}

/** Formats the local time, or the date if `timestamp` is not today. */
export function formatTimestamp(timestamp: string): string {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? date.toTimeString().slice(0, 8) : `${date.toDateString().slice(4, 10)}  `;
}

/** Returns up to `height` items centred on `index`. */
export function sliceAround<Item>(items: readonly Item[], index: number, height: number): Item[] {
  const start = Math.max(0, Math.min(index - Math.floor((height - 1) / 2), items.length - height));
  return items.slice(start, start + Math.max(0, height));
}

/** Renders as many of `labels` around `selectedIndex` as fit in `width`. */
export function renderChoices(labels: readonly string[], selectedIndex: number, width: number): Line {
  const spans = labels.map((label, index) =>
    createSpan(` ${label} `, index === selectedIndex ? styles.selected : styles.faint),
  );
  return sliceAround(
    spans,
    selectedIndex,
    Math.max(1, Math.floor(width / Math.max(1, ...spans.map((item) => item.width)))),
  );
}
