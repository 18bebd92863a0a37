import { statSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import type { Paths } from '../../core/runtime/paths.ts';
import { type Approval, isFile, listFileApprovals, listFilesRecursively } from '../../core/runtime/trust-approvals.ts';
import { needsTrust } from './config-paths.ts';
import { formatUntrustedError } from './load-hooks.ts';
import type { CommandHook, UserHook } from './user-hook.ts';

const scriptNamePattern = /\.(sh|bash|zsh|py|pyc|[cm]?[jt]s|rb|pl|php|lua|awk|jq)$/i;
const interpreterPattern = /(^|\/)((ba|z|da)?sh|python[\d.]*|node|ruby|perl|source|\.)$/;

/** A project's command hook runs in the project directory, where its scripts were trusted; others in `workingDir`. */
export function getHookWorkingDirectory(userHook: UserHook, workingDir: string): string {
  return (userHook.kind === 'command' && userHook.source.project) || workingDir;
}

/**
 * Checks the trust of the files that hooks would run for an agent in `workingDir`. Scans each script directory once.
 */
export class ScriptTrustChecker {
  readonly #paths: Paths;
  readonly #workingDir: string;
  readonly #approvalsByDirectory = new Map<string, Approval[]>();

  constructor(paths: Paths, workingDir: string) {
    this.#paths = paths;
    this.#workingDir = workingDir;
  }

  /** The files that `userHook` would run and whose current content is not trusted. */
  listApprovals(userHook: UserHook): Approval[] {
    if (userHook.kind === 'webhook' || !needsTrust(this.#paths, userHook.source)) return [];
    if (userHook.kind === 'command')
      return listFileApprovals(
        this.#paths,
        listReferencedPrograms(userHook, getHookWorkingDirectory(userHook, this.#workingDir)),
      );
    // A script may source or import other files in the hook file's directory.
    return [
      ...listFileApprovals(this.#paths, [userHook.path].filter(isFile)),
      ...this.#listDirectoryApprovals(dirname(userHook.source.path)),
    ];
  }

  /** Returns an error message if the hook's program is missing or untrusted. */
  findError(userHook: UserHook): string | undefined {
    if (userHook.kind === 'script' && !isFile(userHook.path)) return `its script ${userHook.path} does not exist`;
    const [untrusted] = this.listApprovals(userHook);
    return untrusted && formatUntrustedError(untrusted.title, userHook.source);
  }

  #listDirectoryApprovals(directory: string): Approval[] {
    const approvals =
      this.#approvalsByDirectory.get(directory) ??
      listFileApprovals(this.#paths, listFilesRecursively(directory).filter(isProgram));
    this.#approvalsByDirectory.set(directory, approvals);
    return approvals;
  }
}

/** The programs that `command` refers to, under `cwd` or the hook file's directory. */
function listReferencedPrograms({ command, source }: CommandHook, cwd: string): string[] {
  const sourceDirectory = dirname(source.path);
  const words = splitShellWords(command);
  const expandVariables = (word: string): string =>
    word.replace(/^\$\{?(PWD|\w+_PROJECT_DIR)\}?/, '.').replace(/^\$\{?HCOM_DIR\}?/, () => sourceDirectory);
  return words
    .map((word) => resolve(cwd, expandVariables(word)))
    .filter((path, index) => {
      const isInScope = [cwd, sourceDirectory].some((directory) => path.startsWith(directory + sep));
      return isInScope && isFile(path) && (isProgram(path) || interpreterPattern.test(words[index - 1] ?? ''));
    });
}

/** Splits both with and without regard to quotes, which may enclose a path with spaces or a nested command. */
function splitShellWords(command: string): string[] {
  const quoted = command.match(/(?:"[^"]*"|'[^']*'|[^\s;&|<>()"'])+/g) ?? [];
  const bare = command.split(/[\s;&|<>()`"']+/);
  return [...quoted.map((word) => word.replace(/["']/g, '')), ...bare];
}

/** Excludes logs and other data, so that a hook does not invalidate its own trust by writing them. */
function isProgram(path: string): boolean {
  return scriptNamePattern.test(path) || (statSync(path).mode & 0o111) !== 0;
}
