import { describeReceipt, type Receipt } from '../../../core/messaging/receipts.ts';
import { toSingleLine, truncateText } from '../../../lib/text/format.ts';
import type { MessageFilter } from '../../../store/history.ts';
import type { Message } from '../../../store/messages.ts';
import { createSpan, type Line, type Size, type Span, wrapLine } from '../display/line.ts';
import type { QueryCache } from '../query-cache.ts';
import { formatTimestamp, renderNote, styles } from './theme.ts';

export interface MessageListOptions {
  readonly filter: MessageFilter;
  readonly lastVisibleId: number;
  /** Whether the last message is marked, which expands it to the available height. */
  readonly isMarked: boolean;
}

const previewRowCount = 4;
const maxListedReceipts = 5;
const receiptIcons: Readonly<Record<Receipt['state'], string>> = {
  queued: '…',
  held: '■',
  delivered: '✓',
  answered: '✓',
  expired: '✗',
};

/** Renders messages oldest first, with the newest ending in the last row. */
export function renderMessages(
  queryCache: QueryCache,
  { filter, lastVisibleId, isMarked }: MessageListOptions,
  size: Size,
): Line[] {
  const lines: Line[] = [];
  for (const message of queryCache.listMessages(filter, lastVisibleId, 'back', Math.ceil(size.height / 2))) {
    if (lines.length >= size.height) break;
    lines.unshift(...renderMessage(queryCache, message, isMarked && lines.length === 0, filter.text, size));
  }
  if (lines.length > 0) return lines.slice(-size.height);
  return [renderNote(Object.values(filter).some(Boolean) ? 'No message matches. Esc shows all.' : 'No messages yet.')];
}

export function describeFilter(queryCache: QueryCache, { text, agent, thread }: MessageFilter): string {
  const parts = [text && `/${text}`, agent && `of ${queryCache.getDisplayName(agent)}`];
  return [...parts, thread && `thread ${typeof thread === 'number' ? '#' : ''}${thread}`].filter(Boolean).join(', ');
}

function renderMessage(
  queryCache: QueryCache,
  message: Message,
  isMarked: boolean,
  searchText: string | undefined,
  size: Size,
): Line[] {
  const receipts = queryCache.listReceipts(message.id);
  const listed = receipts.filter(({ state }) => state === 'held' || (isMarked && receipts.length > 1));
  const footerLines = [
    ...(message.data.attachments ?? []).map(({ path }) => renderNote(`  attached: ${toSingleLine(path, 200)}`)),
    ...listed.map((receipt) => [
      createSpan(
        `   ${receiptIcons[receipt.state]} ${receipt.recipient}: ${describeReceipt(receipt)}`,
        getReceiptStyle(receipt),
      ),
    ]),
  ].slice(0, Math.min(maxListedReceipts, Math.max(0, size.height - 3)));
  const bodyHeight = isMarked ? size.height - 1 - footerLines.length : previewRowCount;
  const body = renderBody(message, searchText, { width: size.width - 3, height: Math.max(1, bodyHeight) });
  // The bar prefix prevents a message body from spoofing a heading.
  const bar = createSpan(isMarked ? ' ┃ ' : ' │ ', isMarked ? styles.accent : styles.faint);
  return [
    renderHeading(queryCache, message, receipts, isMarked),
    ...body.map((line) => [bar, ...line]),
    ...footerLines,
  ];
}

function renderHeading(
  queryCache: QueryCache,
  { id, timestamp, data }: Message,
  receipts: readonly Receipt[],
  isMarked: boolean,
): Line {
  const recipients =
    data.scope === 'broadcast' ? ['all'] : data.mentions.slice(0, 2).map((name) => queryCache.getDisplayName(name));
  const overflowSuffix = data.mentions.length > 2 ? ` +${data.mentions.length - 2}` : '';
  const details = [data.intent, data.reply_to_local && `re #${data.reply_to_local}`, formatTimestamp(timestamp).trim()];
  return [
    createSpan(isMarked ? '>' : ' ', styles.accent),
    createSpan(`#${id}`, isMarked ? styles.selected : styles.faint),
    createSpan(
      ` ${toSingleLine(queryCache.getDisplayName(data.from), 80)}`,
      data.sender_kind === 'system' ? styles.faint : styles.strong,
    ),
    createSpan(data.via ? ` (via ${toSingleLine(data.via, 80)})` : '', styles.urgent),
    createSpan(` → ${toSingleLine(recipients.join(', '), 160)}${overflowSuffix}`),
    ...renderReceiptSummary(receipts),
    createSpan(data.thread ? ` [${toSingleLine(data.thread, 64)}]` : '', styles.accent),
    createSpan(` ${details.filter(Boolean).join(' · ')}`, styles.faint),
  ];
}

/** `✓ delivered`, or `✓ 3 delivered ■ 1 held`. */
function renderReceiptSummary(receipts: readonly Receipt[]): Span[] {
  return [...new Map(receipts.map((receipt) => [receipt.state, receipt]))].map(([state, receipt]) => {
    const countText = receipts.length > 1 ? `${receipts.filter((receipt) => receipt.state === state).length} ` : '';
    return createSpan(` ${receiptIcons[state]} ${countText}${state}`, getReceiptStyle(receipt));
  });
}

function getReceiptStyle({ state }: Receipt): Span['style'] {
  return state === 'queued' ? styles.faint : receiptIcons[state] === '✓' ? styles.success : styles.urgent;
}

/** Renders the start of the text, or the part around `searchText` if the match would be out of view. */
function renderBody({ id, data: { text } }: Message, searchText: string | undefined, { width, height }: Size): Line[] {
  const matchIndex = searchText ? text.toLowerCase().indexOf(searchText.toLowerCase()) : 0;
  const isMatchOutOfView =
    matchIndex > width * (height / 2) || text.slice(0, Math.max(0, matchIndex)).split('\n').length >= height;
  const start = isMatchOutOfView
    ? Math.max(matchIndex - Math.floor(width / 2), text.lastIndexOf('\n', matchIndex) + 1)
    : 0;
  const remaining = (start > 0 ? '…' : '') + text.slice(start).trimEnd();
  const visibleText = truncateText(remaining, Math.max(1, width * height));
  const paragraphs = visibleText.split(/\r?\n/, height + 1);
  const lines = paragraphs.flatMap((paragraph) => wrapLine(highlightMatches(paragraph, searchText), width));
  if (lines.length <= height && visibleText.length === remaining.length) return lines;
  return [...lines.slice(0, Math.max(1, height - 1)), [createSpan(`… more: hcom inbox ${id}`, styles.faint)]].slice(
    0,
    height,
  );
}

function highlightMatches(text: string, searchText: string | undefined): Line {
  if (!searchText) return [createSpan(text)];
  const pattern = new RegExp(`(${searchText.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'iu');
  return text.split(pattern).map((segment, index) => createSpan(segment, index % 2 === 1 ? styles.selected : {}));
}
