import { formatCount, toSingleLine, truncateText } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { getDisplayName, resolveDisplayName } from '../agents/names.ts';
import type { MessageBatch } from './deliver.ts';

const maxMessagesPerEnvelope = 50;
/** Characters reserved for the `<hcom>` tags and the message count. */
const frameLength = 40;
const lineBreakPattern = /\r\n|[\n\v\f\r\x85\u2028\u2029]/g;

export interface EnvelopeOptions {
  /** In characters. */
  readonly limit: number;
  readonly hints?: string;
  /** Whether a first message longer than `limit` is truncated, or left for a delivery with a higher limit. */
  readonly canTruncate?: boolean;
}

/** Formats for the model as many of the `unread` messages as fit in `limit`. */
export function buildEnvelope(
  store: Store,
  agent: Agent,
  unread: Iterable<Message>,
  { limit, hints = '', canTruncate = true }: EnvelopeOptions,
): MessageBatch {
  const suffix = hints ? `\n[${truncateText(hints, limit / 4)}]` : '';
  const messages: Message[] = [];
  const parts: string[] = [];
  let availableLength = limit - frameLength - suffix.length;
  for (const message of unread) {
    const otherRecipientCount = message.data.delivered_to.length - 1;
    const recipientSuffix = otherRecipientCount > 0 ? ` (+${formatCount(otherRecipientCount, 'other')})` : '';
    const head = `${formatMessageLabel(message)} ${formatSenderLabel(store, message)} → ${getDisplayName(agent)}${recipientSuffix}:\n`;
    const fullPart = head + quoteBody(formatFullText(message));
    if (fullPart.length > availableLength && (messages.length > 0 || !canTruncate)) break;
    const part =
      fullPart.length > availableLength
        ? head + truncateMessage(message, agent, availableLength - head.length)
        : fullPart;
    parts.push(part);
    availableLength -= part.length + 1;
    if (messages.push(message) === maxMessagesPerEnvelope) break;
  }
  return { messages, text: `<hcom>\n${joinParts(parts)}${suffix}\n</hcom>` };
}

/** Formats messages for a command's stdout. */
export function formatPlainMessages(store: Store, messages: readonly Message[], recipient: string): string {
  return joinParts(messages.map((message) => formatPlainMessage(store, message, recipient)));
}

/** Formats one message, omitting the first `skip` characters of its text. */
export function formatPlainMessage(store: Store, message: Message, recipient: string, skip = 0): string {
  return `${formatMessageLabel(message)} ${formatSenderLabel(store, message)} -> ${recipient}:\n${quoteBody(formatFullText(message).slice(skip))}`;
}

/** The `--json` form of a message. The body is not escaped with `quoteBody`, since JSON delimits it. */
export function toMessageJson({ id, data }: Message): object {
  const { from, text, via, intent, thread, reply_to_local, attachments, bundle_id, message_type } = data;
  const typeFields = { type: message_type, ...data.viewing };
  return { id, from, text, via, intent, thread, reply_to: reply_to_local, attachments, bundle_id, ...typeFields };
}

/** The summary of senders and texts that the user sees in the pane. */
export function formatPaneNotice(store: Store, messages: readonly Message[]): string {
  const shown = messages.slice(0, 5);
  const lines = shown.map(
    (message) =>
      `${formatMessageLabel(message)} ${formatSenderLabel(store, message)}: ${toSingleLine(message.data.text, 300)}`,
  );
  if (messages.length > shown.length) lines.push(`and ${messages.length - shown.length} more`);
  return lines.join('\n');
}

export function formatSenderLabel(store: Store, { data }: Message): string {
  const name = data.sender_kind === 'instance' ? resolveDisplayName(store, data.from) : data.from;
  // `--from` allows spaces, so a name could read as a sentence from the user.
  const from = /[\s\p{Cc}]|:$/u.test(name) ? quoteValue(name) : name;
  return data.via === undefined ? from : `${from} (via ${resolveDisplayName(store, data.via)})`;
}

/** Marks every line as quoted. Only hcom's own text starts a line without that mark, so a body cannot imitate it. */
export function quoteBody(text: string): string {
  return `> ${escapeEnclosingTags(text).replace(lineBreakPattern, '\n> ')}`;
}

/** A model could take one of these for the end of the envelope, or of the tag that its CLI wraps a hook's text in. */
export function escapeEnclosingTags(text: string): string {
  return text.replace(/<(?=[\s/]{0,8}(?:hcom|system|hook))/gi, '&lt;');
}

/** A JSON string that is one line, and has no control character for a terminal to act on. */
function quoteValue(value: string): string {
  const toEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, toEscape);
}

function quoteIfUnprintable(value: string): string {
  return /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u.test(value) ? quoteValue(value) : value;
}

function joinParts(parts: readonly string[]): string {
  return (parts.length > 1 ? [`[${parts.length} new messages]`, ...parts] : parts).join('\n');
}

function formatMessageLabel({ id, data: { intent, thread } }: Message): string {
  const kind = thread ? `${intent ?? 'thread'}:${thread}` : (intent ?? 'new message');
  return `[${kind} #${id}]`;
}

function formatFullText({ data }: Message): string {
  const attached = (data.attachments ?? []).map(
    ({ path, mime_type, size }) => `Attached: ${quoteIfUnprintable(path)} (${mime_type}, ${size} bytes)`,
  );
  const bundle = data.bundle_id ? [`Bundle: hcom bundle cat ${data.bundle_id}`] : [];
  const type = data.message_type ? [`Type: ${data.message_type}`] : [];
  const viewing = Object.entries(data.viewing ?? {}).map(
    ([name, value]) => `${name}: ${quoteIfUnprintable(value ?? '')}`,
  );
  return [data.text.trimEnd(), ...attached, ...bundle, ...type, ...viewing].join('\n');
}

function truncateMessage(message: Message, agent: Agent, availableLength: number): string {
  const text = formatFullText(message);
  const formatTruncationNotice = (shown: number): string =>
    `\n[cut after ${shown} of ${text.length} characters; read the rest with: ` +
    `${agent.launch?.command ?? 'hcom'} inbox ${message.id} --skip ${shown}]`;
  const maxPrefixLength = availableLength - formatTruncationNotice(text.length).length;
  let prefix = truncateText(text, Math.max(0, maxPrefixLength));
  // `quoteBody` expands a character to at most four.
  while (prefix && quoteBody(prefix).length > maxPrefixLength) {
    prefix = truncateText(prefix, prefix.length - Math.ceil((quoteBody(prefix).length - maxPrefixLength) / 4));
  }
  return quoteBody(prefix) + formatTruncationNotice(prefix.length);
}
