import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

const maxSymlinks = 40;
/** No supported system accepts a longer path. */
export const maxPathLength = 4096;

/** Resolves the symlinks in an absolute `path` as a write would, even if the file does not exist yet. */
export function resolveRealPath(path: string, remainingLinks = maxSymlinks): string {
  if (path.length > maxPathLength) return path;
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const directory = resolveRealPath(dirname(path), remainingLinks);
    const target = remainingLinks > 0 ? readLinkTarget(path) : undefined;
    return target === undefined
      ? join(directory, basename(path))
      : resolveRealPath(resolve(directory, target), remainingLinks - 1);
  }
}

/** Whether `path` is `directory` or is under it. */
export function isPathWithin(path: string, directory: string): boolean {
  return (
    path.startsWith(directory) &&
    (path.length === directory.length || directory.endsWith(sep) || path[directory.length] === sep)
  );
}

function readLinkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
