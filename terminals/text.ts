import type { Label } from './types.ts';

const unsafeControlPattern = /[^\P{Cc}\n\t]/gu;
const escapeOrControlPattern =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are the subject
  /(\x1b\[[\d;:]*m)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()].|[^\P{Cc}\t]/gu;

/** Removes control characters, so that `text` cannot end the bracketed paste and inject keys. */
export function sanitizePaste(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(unsafeControlPattern, '');
}

export function replaceControlCharacters(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ');
}

/** Keeps text and SGR sequences, removes other escape sequences such as hyperlinks, and replaces tabs with spaces. */
export function sanitizeRow(row: string): string {
  return row.replace(escapeOrControlPattern, '$1').replaceAll('\t', ' ');
}

/** Formats a label as one line, for terminals that can show only a title. */
export function formatLabel({ name, state, unread }: Label): string {
  return [replaceControlCharacters(name), state, unread > 0 && `${unread} unread`].filter(Boolean).join(' · ');
}

/** Splits `text` into chunks of at most `length` code points. */
export function splitIntoChunks(text: string, length: number): string[] {
  return text.match(new RegExp(`.{1,${length}}`, 'gsu')) ?? [];
}

/** Keeps the last `height + scrollback` rows, and restores the trailing blank rows that terminals omit. */
export function normalizeScreenRows(rows: readonly string[], height: number, scrollback: number): string[] {
  const kept = rows.slice(-(height + scrollback)).map(sanitizeRow);
  return [...kept, ...Array<string>(Math.max(0, height - kept.length)).fill('')];
}
