import type { Exchange, ToolUse } from '../../../hooks/index.ts';
import { toSingleLine, truncateText } from '../../lib/text/format.ts';

/** `normal` truncates long texts, `full` does not, and `detailed` adds tools, edits and errors. */
export type DetailLevel = 'normal' | 'full' | 'detailed';

const truncatedLengths = { user: 300, agent: 600 };
const labelWidth = 9;

/** Formats an exchange as text. `name` identifies the agent when exchanges of several agents are listed. */
export function formatExchange(exchange: Exchange, detail: DetailLevel, name?: string): string {
  const { position, timestamp, user, action, files, tools, edits, errors, endedOnError } = exchange;
  const truncateForDetail = (text: string, length: number): string =>
    detail === 'normal' && text.length > length
      ? `${truncateText(text, length)}… [${text.length - length} more]`
      : text;
  const steps = [
    ...tools.map((tool) => formatLabelledText('tool', formatToolUse(tool))),
    ...edits.map(({ file, diff }) => formatLabelledText('edit', `${file}\n${diff}`)),
    ...errors.map(({ tool, content }) => formatLabelledText('error', `${tool}: ${content}`)),
  ];
  const heading = [`[${position}]`, name, formatExchangeTime(timestamp), endedOnError && '(ended on an error)'];
  return [
    `${heading.filter(Boolean).join(' ')}\n`,
    formatLabelledText('user', truncateForDetail(user, truncatedLengths.user)),
    ...(detail === 'detailed' ? steps : []),
    formatLabelledText('agent', truncateForDetail(action, truncatedLengths.agent)),
    formatLabelledText('files', files.map((file) => toSingleLine(file, 500)).join(', ')),
  ].join('');
}

/** Converts an exchange to its `--json` form, which is never truncated. */
export function toExchangeJson(exchange: Exchange, detail: DetailLevel): object {
  const { position, user, action, files, timestamp, tools, edits, errors, endedOnError } = exchange;
  const fields = { position, user, action, files, timestamp };
  if (detail !== 'detailed') return fields;
  const calls = tools.map(({ name, isError, file, command }) => ({ name, is_error: isError, file, command }));
  return { ...fields, tools: calls, edits, errors, ended_on_error: endedOnError };
}

/** Labels untrusted `text`. Removes control characters and indents each line, so that it cannot forge a label. */
export function formatLabelledText(label: string, text: string): string {
  const lines = text
    .trim()
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '')
    .replace(/\n(?!\n)/g, `\n${' '.repeat(labelWidth)}`);
  return lines ? `${`  ${label}:`.padEnd(labelWidth)}${lines}\n` : '';
}

function formatToolUse({ name, isError, file, command }: ToolUse): string {
  return [name, isError && '(failed)', command ?? file].filter(Boolean).join(' ');
}

function formatExchangeTime(timestamp: string): string {
  const time = new Date(timestamp);
  return Number.isNaN(time.getTime()) ? '' : `${time.toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}
