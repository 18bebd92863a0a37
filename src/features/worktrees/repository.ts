import { dirname, join } from 'node:path';
import { runGit } from '../../lib/git/git.ts';

export interface Checkout {
  readonly path: string;
  readonly commit: string;
  /** Undefined on a detached head. */
  readonly branch?: string;
  readonly isLocked: boolean;
}

export interface Repository {
  readonly main: Checkout;
  /** Inside the project, so that a CLI that trusts the project also trusts the worktrees. */
  readonly worktreesDirectory: string;
  /** Only the worktrees that hcom created. */
  readonly worktrees: readonly Checkout[];
}

export const branchPrefix = 'hcom/';

/** Reads the repository that contains `directory`. */
export async function readRepository(directory: string): Promise<Repository> {
  const output = await runGit(directory, 'worktree', 'list', '--porcelain');
  const [main, ...linkedCheckouts] = output.trimEnd().split('\n\n').map(parseCheckout) as [Checkout, ...Checkout[]];
  const worktreesDirectory = join(main.path, '.hcom-worktrees');
  return {
    main,
    worktreesDirectory,
    worktrees: linkedCheckouts.filter(({ path }) => dirname(path) === worktreesDirectory),
  };
}

function parseCheckout(record: string): Checkout {
  const readField = (name: string): string | undefined => new RegExp(`^${name} ?(.*)$`, 'm').exec(record)?.[1];
  return {
    path: readField('worktree') ?? '',
    commit: readField('HEAD') ?? '',
    branch: readField('branch refs/heads/'),
    isLocked: readField('locked') !== undefined,
  };
}
