import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Paths } from '../../core/runtime/paths.ts';
import { isStateExposed } from '../../core/runtime/trust.ts';
import { isFile } from '../../core/runtime/trust-approvals.ts';
import { readText } from '../../lib/fs/files.ts';
import type { UserHookFile } from './user-hook.ts';

const maxCacheSize = 1000;
const candidateCache = new Map<string, readonly UserHookFile[]>();

/** The files that may define user hooks for an agent in `directory`, in load order. */
export function listHookFileCandidates(paths: Paths, directory: string): readonly UserHookFile[] {
  const key = `${paths.state}\0${directory}`;
  const candidates = candidateCache.get(key) ?? buildCandidates(paths, directory);
  if (candidateCache.size >= maxCacheSize) candidateCache.clear();
  candidateCache.set(key, candidates);
  return candidates;
}

/** Runs on every hook call, so it only checks that the files exist. */
export function listUserHookFiles(paths: Paths, directory: string): UserHookFile[] {
  return listHookFileCandidates(paths, directory).filter(({ path }) => existsSync(path));
}

/** A directory may have become part of a repository since its candidates were cached. */
export function clearHookFileCache(): void {
  candidateCache.clear();
}

/** Only `~/.hcom` cannot be written by sandboxed agents or supplied by a cloned repository. */
export function needsTrust(paths: Paths, { project }: UserHookFile): boolean {
  return project !== undefined || isStateExposed(paths);
}

function buildCandidates({ state }: Paths, directory: string): UserHookFile[] {
  const globalToml = join(state, 'hooks', 'hooks.toml');
  const projectFiles = listProjectDirectories(directory).flatMap((project) =>
    [join(project, '.hooks.json'), join(project, '.hcom', 'hooks', 'hooks.toml')].map((path) => ({ path, project })),
  );
  // In the home directory, the project's hooks.toml is the global one.
  const distinctProjectFiles = projectFiles.filter(({ path }) => path !== globalToml);
  return [{ path: join(state, 'hooks.json') }, { path: globalToml }, ...distinctProjectFiles];
}

/** The repository root, then `directory` itself. In a worktree, the same paths in its main checkout. */
function listProjectDirectories(directory: string): string[] {
  let root = directory;
  while (!existsSync(join(root, '.git'))) {
    if (root === dirname(root)) return [directory];
    root = dirname(root);
  }
  const gitFileText = isFile(join(root, '.git')) ? readText(join(root, '.git')) : undefined;
  const mainCheckout = /^gitdir: (\/.*)\/\.git\/worktrees\/[^/]+$/.exec(gitFileText?.trim() ?? '')?.[1] ?? root;
  return root === directory ? [mainCheckout] : [mainCheckout, join(mainCheckout, directory.slice(root.length))];
}
