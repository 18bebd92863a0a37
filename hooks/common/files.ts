import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { writeFileAtomic } from '../../src/lib/fs/files.ts';

/** Returns the file's text, or undefined if it does not exist. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Reads up to `bytes` bytes from the start or end of a file. Returns '' if it does not exist. */
export function readHeadOrTail(path: string, side: 'start' | 'end', bytes: number): string {
  if (!existsSync(path)) return '';
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(bytes);
    const from = side === 'start' ? 0 : Math.max(fstatSync(file).size - bytes, 0);
    return buffer.toString('utf8', 0, readSync(file, buffer, 0, bytes, from));
  } finally {
    closeSync(file);
  }
}

/** Reads and deletes a file, so that its text is processed once. */
export function consumeFile(path: string): string | undefined {
  const text = readIfPresent(path);
  if (text !== undefined) rmSync(path, { force: true });
  return text;
}

/** Replaces a file atomically, so that a starting agent never reads partial content. */
export function writeFileIfChanged(path: string, text: string, mode?: number): void {
  if (readIfPresent(path) !== text) writeFileAtomic(path, text, { symlink: 'replace', mode });
}

/** Lists the paths in `directory`. Returns [] if it cannot be read. */
export function listPaths(directory: string, { recursive = false } = {}): string[] {
  try {
    return readdirSync(directory, { recursive, encoding: 'utf8' }).map((name) => join(directory, name));
  } catch {
    return [];
  }
}

export function sortNewestFirst(paths: readonly string[]): string[] {
  const entries = paths.map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  return entries.sort((left, right) => right.time - left.time).map(({ path }) => path);
}

export function stripByteOrderMark(text: string): string {
  return text.replace(/^\uFEFF/, '');
}

/** Whether the text of any of `files` matches `pattern`. Returns true if one exists and cannot be read. */
export function mayFilesMatch(files: readonly string[], pattern: RegExp): boolean {
  try {
    return files.some((file) => pattern.test(readIfPresent(file) ?? ''));
  } catch {
    return true;
  }
}
