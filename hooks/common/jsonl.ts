// Reads JSONL files that may be hundreds of megabytes long and still growing.
import { createHash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { readIfPresent, writeFileIfChanged } from './files.ts';
import { type JsonObject, parseJsonObject } from './json.ts';

export interface ByteRange {
  readonly path: string;
  readonly start: number;
  /** Exclusive. */
  readonly end: number;
}

/** Reduces a file's records to a small JSON value. `State` is saved in index files, so its keys are a stored format. */
export interface RecordReducer<State> {
  /** Part of the index file name. Change it when `add` or `State` changes, to invalidate saved state. */
  readonly name: string;
  /** For speed, only lines whose first `prefixLength` bytes match are parsed. */
  readonly prefixPattern: RegExp;
  createState(): State;
  add(state: State, record: JsonObject, offset: number): void;
}

type RecordCallback = (record: JsonObject, offset: number) => void;

const chunkSize = 1 << 17;
/** A longer line is skipped as corrupt. */
const maxLineBytes = 1 << 26;
const prefixLength = 400;
/** The key of the fingerprint in index files. */
const fingerprintKey = 'seal';
const minIndexedBytes = 1 << 15;

export function isJsonLines(path: string): boolean {
  return path.endsWith('.jsonl');
}

export function visitRecords(range: ByteRange, visit: RecordCallback): Promise<void> {
  return withFile(range.path, async (file) => {
    const rest = await scanLines(file, range, undefined, visit);
    visit(rest.record, rest.offset);
  });
}

/** With `indexDirectory`, the state is cached there, and a later call reads only appended bytes. */
export function reduceFile<State>(
  path: string,
  reducer: RecordReducer<State>,
  indexDirectory?: string,
): Promise<State> {
  return withFile(path, async (file) => {
    const indexPath = indexDirectory && join(indexDirectory, `${reducer.name}-${computeHash(path)}.json`);
    const saved = parseJsonObject((indexPath && readIfPresent(indexPath)) || '{}');
    const isCurrent =
      typeof saved.offset === 'number' && saved[fingerprintKey] === (await computeFingerprint(file, saved.offset));
    const [start, state] = isCurrent ? [saved.offset as number, saved.state as State] : [0, reducer.createState()];
    const add: RecordCallback = (record, offset) => reducer.add(state, record, offset);
    const { record, offset } = await scanLines(
      file,
      { path, start, end: (await file.stat()).size },
      reducer.prefixPattern,
      add,
    );
    if (indexPath && offset - start > minIndexedBytes) {
      writeFileIfChanged(
        indexPath,
        JSON.stringify({ offset, [fingerprintKey]: await computeFingerprint(file, offset), state }),
      );
    }
    add(record, offset);
    return state;
  });
}

/** Calls `visit` for each newline-terminated line, and returns the unterminated remainder. */
async function scanLines(
  file: FileHandle,
  { start, end }: ByteRange,
  prefixPattern: RegExp | undefined,
  visit: RecordCallback,
): Promise<{ record: JsonObject; offset: number }> {
  let buffer = Buffer.allocUnsafe(Math.min(chunkSize, end - start + 1));
  let [offset, bufferedBytes] = [start, 0];
  for (;;) {
    if (bufferedBytes >= maxLineBytes) [offset, bufferedBytes] = [offset + bufferedBytes, 0];
    if (bufferedBytes === buffer.length) buffer = Buffer.concat([buffer], bufferedBytes * 2);
    const { bytesRead } = await file.read(
      buffer,
      bufferedBytes,
      Math.min(buffer.length, end - offset) - bufferedBytes,
      offset + bufferedBytes,
    );
    if (bytesRead === 0)
      return { record: bufferedBytes > 0 ? parseJsonObject(buffer.toString('utf8', 0, bufferedBytes)) : {}, offset };
    const filled = buffer.subarray(0, bufferedBytes + bytesRead);
    let from = 0;
    for (let to = filled.indexOf(10, bufferedBytes); to >= 0; to = filled.indexOf(10, from)) {
      const isMatch = prefixPattern?.test(filled.toString('latin1', from, Math.min(to, from + prefixLength))) ?? true;
      if (isMatch) visit(parseJsonObject(filled.toString('utf8', from, to)), offset + from);
      from = to + 1;
    }
    bufferedBytes = filled.copy(buffer, 0, from);
    offset += from;
  }
}

/** Hashes the bytes just before `offset`, to detect a file that was replaced since it was indexed. */
async function computeFingerprint(file: FileHandle, offset: number): Promise<string> {
  const length = Math.min(offset, 4096);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, offset - length);
  return computeHash(buffer.subarray(0, bytesRead));
}

function computeHash(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex').slice(0, 24);
}

async function withFile<Result>(path: string, use: (file: FileHandle) => Promise<Result>): Promise<Result> {
  const file = await open(path);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}
