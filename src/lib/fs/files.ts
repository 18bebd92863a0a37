import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

export interface AtomicWriteOptions {
  /** If `path` is a symbolic link: write the file that it points to, or replace the link itself. */
  readonly symlink: 'follow' | 'replace';
  /** By default 0600. `umask` gives the mode of an ordinary new file. */
  readonly mode?: number | 'umask';
  /** Skips the syncs, for a file that has no meaning after a reboot. */
  readonly isTransient?: boolean;
}

/** Replaces a file so that a reader, also after a power failure, sees either the old content or the new. */
export function writeFileAtomic(
  path: string,
  content: string,
  { symlink, mode = 0o600, isTransient }: AtomicWriteOptions,
): void {
  const target = symlink === 'follow' && existsSync(path) ? realpathSync(path) : path;
  const directory = ensurePrivateDirectory(dirname(target));
  const temporaryPath = join(directory, `.${randomUUID()}.tmp`);
  const file = openSync(temporaryPath, 'wx', mode === 'umask' ? 0o666 : 0o600);
  try {
    writeFileSync(file, content);
    if (mode !== 'umask') fchmodSync(file, mode);
    if (!isTransient) fsyncSync(file);
    renameSync(temporaryPath, target);
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
  if (!isTransient) syncDirectory(directory);
}

/** Makes the creation or renaming of a file in `directory` durable. */
export function syncDirectory(directory: string): void {
  const handle = openSync(directory, 'r');
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

/** Creates `path` and its missing parents with mode 0700, and returns it. */
export function ensurePrivateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** The text of a UTF-8 file without its byte order mark, or undefined if the file does not exist. */
export function readText(path: string): string | undefined {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : undefined;
}
