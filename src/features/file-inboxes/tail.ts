import { constants } from 'node:fs';
import * as z from 'zod';
import { computeDigest } from './digest.ts';
import { readRange, withRegularFile, writeJsonAtomically } from './inbox-directory.ts';

const cursorSchema = z.object({ offset: z.int().min(0), lines: z.int().min(0), fingerprint: z.string() });

/** The read position in an inbox file. `fingerprint` is the digest of the bytes just before `offset`. */
export type InboxCursor = z.infer<typeof cursorSchema>;

export interface RawLine {
  readonly number: number;
  readonly bytes: Buffer;
  /** False for a last line without a line terminator. */
  readonly isTerminated: boolean;
}

export interface LineBatch {
  readonly lines: readonly RawLine[];
  /** The position after the last terminated line. */
  readonly cursor: InboxCursor;
  readonly hasMore: boolean;
}

export const maxLineBytes = 4 * 1024 * 1024;
export const initialCursor: InboxCursor = { offset: 0, lines: 0, fingerprint: computeDigest('') };

/** A batch is sent in one transaction, which blocks other writers. */
const maxLinesPerBatch = 200;
const fingerprintBytes = 4096;
const maxCursorBytes = 4096;

/**
 * Reads the lines after `cursor`. A truncated or rewritten file is read from its start; the caller skips known lines.
 */
export function readNextLines(name: string, cursor: InboxCursor): LineBatch {
  return withRegularFile(name, constants.O_RDONLY, (file, size) => {
    const precedingBytes = readRange(file, cursor.offset - fingerprintBytes, cursor.offset);
    const isIntact = computeDigest(precedingBytes) === cursor.fingerprint;
    const startCursor = isIntact ? cursor : initialCursor;
    const followingBytes = readRange(file, startCursor.offset, Math.min(size, startCursor.offset + maxLineBytes));
    const isEndOfFile = startCursor.offset + maxLineBytes > size;
    const { lines, length } = splitLines(followingBytes, startCursor.lines, isEndOfFile);
    // Computed from the bytes already read, since the file may be changing.
    const consumedBytes = Buffer.concat([...(isIntact ? [precedingBytes] : []), followingBytes.subarray(0, length)]);
    const fingerprint = computeDigest(consumedBytes.subarray(-fingerprintBytes));
    const lineCount =
      startCursor.lines + lines.filter(({ isTerminated, bytes }) => isTerminated && bytes.length < maxLineBytes).length;
    const hasMore = length > 0 && (!isEndOfFile || lines.length === maxLinesPerBatch);
    return { lines, cursor: { offset: startCursor.offset + length, lines: lineCount, fingerprint }, hasMore };
  });
}

export function loadInboxCursor(owner: string): InboxCursor {
  try {
    const bytes = withRegularFile(getCursorFileName(owner), constants.O_RDONLY, (file) =>
      readRange(file, 0, maxCursorBytes),
    );
    return cursorSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    // The cursor is only an optimization: the store records which lines were sent.
    return initialCursor;
  }
}

export function saveInboxCursor(owner: string, cursor: InboxCursor): void {
  writeJsonAtomically(getCursorFileName(owner), cursor);
}

function getCursorFileName(owner: string): string {
  return `cursor-${owner}.json`;
}

/**
 * `length` is the byte length of the terminated lines. Unless `isEndOfFile`, `bytes` without a terminator count as one
 * overlong line.
 */
function splitLines(
  bytes: Buffer,
  precedingLineCount: number,
  isEndOfFile: boolean,
): { lines: RawLine[]; length: number } {
  const lines: RawLine[] = [];
  const addLine = (from: number, to: number, isTerminated: boolean): number =>
    lines.push({ number: precedingLineCount + lines.length + 1, bytes: bytes.subarray(from, to), isTerminated });
  let length = 0;
  for (const { index, 0: lineEnd } of bytes.toString('latin1').matchAll(/\r\n?|\n/g)) {
    addLine(length, index, true);
    length = index + lineEnd.length;
    if (lines.length === maxLinesPerBatch) return { lines, length };
  }
  if (isEndOfFile && length < bytes.length) addLine(length, bytes.length, false);
  if (isEndOfFile || length > 0) return { lines, length };
  addLine(0, bytes.length, true);
  return { lines, length: bytes.length };
}
