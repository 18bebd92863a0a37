import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { LaunchPlan } from '../../core/launch/plan.ts';
import { HcomError } from '../../lib/errors.ts';
import { runGit, tryRunGit } from '../../lib/git/git.ts';
import type { Agent } from '../../store/agent-record.ts';
import { branchPrefix, readRepository } from './repository.ts';

/**
 * Checks that worktrees can be created from `directory`, and returns a function that creates one for an agent and
 * returns its working directory. A new branch starts at the HEAD of `directory`.
 */
export async function createWorktreeFactory(
  { directory, count }: Pick<LaunchPlan, 'directory' | 'count'>,
  option: string | true,
): Promise<(agent: Agent) => Promise<string>> {
  const requestedBranch = option === true ? undefined : option;
  const subdirectory = (await runGit(directory, 'rev-parse', '--show-prefix')).replace(/\n$/, '');
  if (!(await tryRunGit(directory, 'rev-parse', '--verify', 'HEAD'))) {
    throw new HcomError(`--worktree needs a commit to start from, and ${directory} has none. Commit first.`);
  }
  if (requestedBranch !== undefined && !(await tryRunGit(directory, 'check-ref-format', '--branch', requestedBranch))) {
    throw new HcomError(
      `'${requestedBranch}' is not a valid branch name. If it is meant for the CLI, put it after --.`,
    );
  }
  const { worktreesDirectory } = await readRepository(directory);

  return async ({ name }) => {
    const branch =
      requestedBranch === undefined
        ? branchPrefix + name
        : count === 1
          ? requestedBranch
          : `${requestedBranch}-${name}`;
    const path = join(worktreesDirectory, name);
    mkdirSync(worktreesDirectory, { recursive: true });
    if (!existsSync(join(worktreesDirectory, '.gitignore')))
      writeFileSync(join(worktreesDirectory, '.gitignore'), '*\n');
    const isExistingBranch =
      branch === requestedBranch && (await tryRunGit(directory, 'show-ref', '--verify', `refs/heads/${branch}`));
    await runGit(
      directory,
      'worktree',
      'add',
      '--quiet',
      ...(isExistingBranch ? [path, branch] : ['-b', branch, path]),
    );
    return existsSync(resolve(path, subdirectory)) ? resolve(path, subdirectory) : path;
  };
}
