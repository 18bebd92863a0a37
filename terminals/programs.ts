import { accessSync, constants, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, resolve } from 'node:path';
import type { Environment } from '../src/lib/process/environment.ts';

/**
 * Resolves `name` on `PATH` to an absolute path. The `which` package is not used because it throws and catches an error
 * for each directory without a match, which took a tenth of the run time of `hcom status`.
 */
export function findProgram(name: string, { PATH }: Environment): string | undefined {
  const directories = name.includes('/') ? [''] : (PATH?.split(delimiter) ?? []);
  return directories.map((directory) => resolve(directory, name)).find(isExecutable);
}

export function findBash(env: Environment): string {
  return findProgram('bash', env) ?? '/bin/bash';
}

/** Resolves `path` relative to the installed package's `terminals/` directory. */
export function resolveBundledFile(path: string): string {
  return createRequire(import.meta.url).resolve(`hcom/terminals/${path}`);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
