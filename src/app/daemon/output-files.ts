import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from '../../core/runtime/paths.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';

/** bash copies about 20 MB a second. From this length on, spawning `cat` is faster. */
const minOutputFileLength = 24_000;

let nextFileNumber = 0;

/** Writes long `text` to a file for the shim to print, and returns its path. Undefined means: send it on the socket. */
export function writeOutputFile(paths: Paths, text: string): string | undefined {
  if (text.length < minOutputFileLength) return undefined;
  const path = join(getOutputDirectory(paths), `${process.pid}.${nextFileNumber++}`);
  try {
    ensurePrivateDirectory(getOutputDirectory(paths));
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  } catch {
    // Fall back to the socket: read-only commands must work on a full disk.
    rmSync(path, { force: true });
    return undefined;
  }
}

/** Deletes the output files of a previous daemon that crashed. */
export function deleteOutputFiles(paths: Paths): void {
  rmSync(getOutputDirectory(paths), { recursive: true, force: true });
}

function getOutputDirectory(paths: Paths): string {
  return join(paths.run, 'output');
}
