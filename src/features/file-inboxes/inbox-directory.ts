import { closeSync, constants, existsSync, fstatSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { getErrorCode, HcomError } from '../../lib/errors.ts';
import { writeFileAtomic } from '../../lib/fs/files.ts';

// The agent can replace the directory, or any file in it, with a symlink at any time. Node has no `openat`, so the
// bridge changes into the directory, verifies `process.cwd()`, and then uses only bare file names.

const inboxSuffix = '-inbox.jsonl';

export function getInboxFileName(agent: string): string {
  return agent + inboxSuffix;
}

/** The agent name in an inbox file's name. Undefined for other files, including editors' hidden copies. */
export function parseInboxOwner(fileName: string): string | undefined {
  const isInbox = fileName.toLowerCase().endsWith(inboxSuffix) && !fileName.startsWith('.');
  return isInbox ? fileName.slice(0, -inboxSuffix.length) : undefined;
}

/**
 * Changes into `directory`, recreating it if it was deleted. Returns its inode, by which callers detect a replacement.
 */
export function enterInboxDirectory(directory: string): number {
  if (!existsSync(directory)) mkdirSync(directory);
  process.chdir(directory);
  if (process.cwd() === directory) return statSync('.').ino;
  throw new HcomError(`${directory} has become a link. Remove it, and start the bridge again.`);
}

/** Opens `name` and passes its descriptor to `callback`. Rejects symlinks, hard links and special files. */
export function withRegularFile<Result>(
  name: string,
  flags: number,
  callback: (file: number, size: number) => Result,
): Result {
  const createError = (reason: string): HcomError =>
    new HcomError(`${name} ${reason}. Replace it with a regular file.`);
  let file: number;
  try {
    // Without O_NONBLOCK, opening a FIFO would block indefinitely.
    file = openSync(name, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') throw error;
    throw createError(getErrorCode(error) === 'ELOOP' ? 'is a link' : `cannot be opened (${getErrorCode(error)})`);
  }
  try {
    const stat = fstatSync(file);
    if (!stat.isFile()) throw createError('is not a file');
    if (stat.nlink > 1) throw createError('is a hard link');
    return callback(file, stat.size);
  } finally {
    closeSync(file);
  }
}

export function readRange(file: number, start: number, end: number): Buffer {
  const from = Math.max(0, start);
  const bytes = Buffer.allocUnsafe(Math.max(0, end - from));
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
}

/** Readers see either the old or the new content. A symlink at `name` is replaced, never followed. */
export function writeJsonAtomically(name: string, value: object): void {
  writeFileAtomic(name, `${JSON.stringify(value, undefined, 2)}\n`, { symlink: 'replace', mode: 'umask' });
}
