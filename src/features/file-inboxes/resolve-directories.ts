import { mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { HcomError } from '../../lib/errors.ts';
import { isPathWithin, resolveRealPath } from '../../lib/fs/real-path.ts';

/** Real paths, resolved once at startup. */
export interface BridgeDirectories {
  readonly inboxDirectory: string;
  /** Attachments must be inside this directory. */
  readonly workspace: string;
  readonly memory?: string;
}

/**
 * Creates missing directories. The workspace is `cwd` if it contains the inbox directory but not the home directory.
 */
export function resolveBridgeDirectories(
  cwd: string,
  options: { readonly dir: string; readonly memory?: string },
): BridgeDirectories {
  const project = realpathSync.native(cwd);
  const memory = options.memory === undefined ? undefined : ensureRealDirectory(project, options.memory);
  const inboxDirectory = ensureRealDirectory(project, options.dir);
  if (memory && isPathWithin(memory, inboxDirectory))
    throw new HcomError('--memory must be a directory outside the inbox directory.');
  const isProject = isPathWithin(inboxDirectory, project) && !isPathWithin(resolveRealPath(homedir()), project);
  return { inboxDirectory, workspace: isProject ? project : inboxDirectory, memory };
}

/** Rejects a symlink out of `project`: a cloned repository or the agent itself may have created it. */
function ensureRealDirectory(project: string, inputPath: string): string {
  const path = resolve(project, inputPath);
  const realPath = resolveRealPath(path);
  if (isPathWithin(path, project) && !isPathWithin(realPath, project)) {
    throw new HcomError(
      `${inputPath} is a link that leaves the project, to ${realPath}. To use that directory, pass its real path.`,
    );
  }
  mkdirSync(realPath, { recursive: true });
  return realPath;
}
