import stripAnsi from 'strip-ansi';
import { HcomError } from '../../lib/errors.ts';

export const maxBodyBytes = 1024 * 1024;

export function decodeBody(bytes: Uint8Array, source: string): string {
  assertBodySize(bytes.length);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new HcomError(
      `${source} is not UTF-8 text, or contains NUL bytes. Save it as UTF-8, or point to the file with --attach.`,
    );
  }
}

/** Returns `input` without its colour codes and other terminal escape sequences. Throws if it cannot be sent. */
export function normalizeBody(input: string): string {
  assertBodySize(Buffer.byteLength(input));
  // `tput sgr0` prints ESC ( B, which selects the character set.
  const text = stripAnsi(input.replaceAll('\x1b(B', ''));
  if (text.trim() === '') throw new HcomError("the message is empty. Put its text after --: hcom send @name -- 'text'");
  const control = /[^\P{Cc}\t\r\n]/u.exec(text);
  if (!control) return text;
  const code = control[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  throw new HcomError(
    `the message holds the control character U+${code} at position ${control.index + 1}. ` +
      'Remove it, or point to a file with --attach.',
  );
}

export function assertBodySize(bytes: number): void {
  if (bytes <= maxBodyBytes) return;
  throw new HcomError(`the message is over the limit of ${maxBodyBytes} bytes. Point to a file with --attach instead.`);
}
