import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';

/** Resolves `path` against `env.HOME`, or this process's home directory if that is unset. */
export function resolveHomePath(env: Environment, path: string): string {
  return join(env.HOME || homedir(), path);
}

/** Most CLIs read this directory as well as their own, so a single copy here avoids duplicate skills. */
export function getSharedSkillsDirectory(env: Environment): string {
  return resolveHomePath(env, '.agents/skills');
}
