import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { isPathWithin, resolveRealPath } from '../../lib/fs/real-path.ts';
import { runGit, tryRunGit } from '../../lib/git/git.ts';
import { isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent, listLiveAgents } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import { branchPrefix, type Checkout, type Repository } from './repository.ts';

export interface Worktree extends Checkout {
  /** The agents that still use the worktree. */
  readonly activeAgents: readonly Agent[];
  readonly isClean: boolean;
  /** Whether its HEAD is an ancestor of the main checkout's. */
  readonly isMerged: boolean;
}

export async function inspectWorktree(store: Store, { main }: Repository, checkout: Checkout): Promise<Worktree> {
  const { path, commit } = checkout;
  // The flags override git settings that would hide changes.
  const changes = existsSync(path)
    ? await runGit(path, 'status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none')
    : '';
  const isMerged = await tryRunGit(main.path, 'merge-base', '--is-ancestor', commit, 'HEAD');
  return { ...checkout, activeAgents: listActiveAgents(store, path), isClean: changes === '', isMerged };
}

/** The reasons not to remove a worktree; empty if removal is safe. */
export function listReasonsToKeep({ activeAgents, isClean, isMerged, isLocked }: Worktree): string[] {
  const reasons = [
    activeAgents.length > 0 && `in use by ${activeAgents.map(({ name }) => name).join(', ')}`,
    !isClean && 'uncommitted changes',
    !isMerged && 'unmerged commits',
    isLocked && 'locked',
  ];
  return reasons.filter((reason) => reason !== false);
}

/** Uses no `--force`, so git also refuses to discard changes. Keeps a branch that the user named. */
export async function removeWorktree({ main }: Repository, { path, branch }: Worktree): Promise<void> {
  await runGit(main.path, 'worktree', 'remove', path);
  if (branch?.startsWith(branchPrefix)) await tryRunGit(main.path, 'branch', '--delete', branch);
}

function listActiveAgents(store: Store, path: string): Agent[] {
  const owner = findAgent(store, basename(path));
  // The owner may not have started in the worktree yet, or may be stopped while its process still runs.
  const isOwnerActive = owner && (!owner.stoppedAt || (owner.process && isRunning(owner.process)));
  const isOtherAgentInside = ({ name, kind, directory }: Agent): boolean =>
    name !== owner?.name && kind !== 'remote' && isPathWithin(resolveRealPath(directory), path);
  return [...(isOwnerActive ? [owner] : []), ...listLiveAgents(store).filter(isOtherAgentInside)];
}
