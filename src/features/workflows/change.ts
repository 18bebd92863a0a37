import { HcomError } from '../../lib/errors.ts';
import { runGit } from '../../lib/git/git.ts';
import { formatSection, joinParagraphs } from './prompt-text.ts';

/** The change to review: everything that differs from `commit`, committed or not. */
export interface ChangeScope {
  readonly directory: string;
  readonly commit: string;
  /** Git pathspecs. An empty list means the whole repository. */
  readonly paths: readonly string[];
}

const maxChangeLength = 200_000;

/** Resolves `base` to a commit now, so that commits made during the review are included in the diff. */
export async function resolveChangeScope(
  directory: string,
  base: string,
  paths: readonly string[],
): Promise<ChangeScope> {
  const commit = (await runGit(directory, 'merge-base', '--end-of-options', base, 'HEAD')).trim();
  const scope = { directory, commit, paths };
  if (await describeChange(scope)) return scope;
  throw new HcomError(
    `nothing in ${directory} differs from ${base}. To review committed work, pass its base commit: --base main`,
  );
}

/** Returns undefined if nothing changed. Untracked files are only named, since they may be large or private. */
export async function describeChange({ directory, commit, paths }: ChangeScope): Promise<string | undefined> {
  const pathspecs = ['--', ...(paths.length > 0 ? paths : [':/'])];
  const diff = await runGit(directory, 'diff', '--no-color', '--no-ext-diff', '--no-textconv', commit, ...pathspecs);
  const untracked = await runGit(directory, 'ls-files', '-z', '--others', '--exclude-standard', ...pathspecs);
  const change = joinParagraphs(
    diff && `The diff:\n${diff.trimEnd()}`,
    untracked && formatSection('New files, to read yourself', untracked.replaceAll('\0', '\n')),
  );
  if (change.length <= maxChangeLength) return change || undefined;
  throw new HcomError(
    `the change is ${change.length} characters long, and the limit is ${maxChangeLength}. ` +
      'Review it in parts, by passing paths after --.',
  );
}
