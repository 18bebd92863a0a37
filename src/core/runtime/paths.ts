import { createHash } from 'node:crypto';
import { accessSync, constants, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { getErrorCode, HcomError } from '../../lib/errors.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import type { Environment } from '../../lib/process/environment.ts';

export interface Paths {
  /** The state directory, `HCOM_DIR`. It may be inside a project, where agents can write. */
  readonly state: string;
  readonly database: string;
  readonly config: string;
  readonly log: string;
  /** `~/.hcom`, for executable and secret files. */
  readonly home: string;
  /** The installed copy of the client shim, which agents and hooks run. */
  readonly shim: string;
  /** This state directory's private files under `home`. The name is short, because socket paths are limited. */
  readonly run: string;
}

/** Resolves the state directory, creating it if necessary. */
export function preparePaths(env: Environment, cwd: string): Paths {
  const userHome = env.HOME ?? homedir();
  const home = join(userHome, '.hcom');
  const state = ensureWritableDirectory(resolve(cwd, env.HCOM_DIR?.replace(/^~(?=\/|$)/, userHome) || home));
  return {
    state,
    database: join(state, 'data.db'),
    config: join(state, 'config.toml'),
    log: join(state, 'hcom.log'),
    home,
    shim: join(home, 'bin', 'hcom'),
    run: join(home, 'run', createHash('sha256').update(state).digest('hex').slice(0, 10)),
  };
}

export function getAgentDirectory(paths: Paths, agent: { readonly privateDirectoryName: string }): string {
  return join(paths.run, 'agents', agent.privateDirectoryName);
}

/** The running daemon holds a lock on this file. */
export function getDaemonLockPath(paths: Paths): string {
  return join(paths.state, 'hub.lock');
}

/** The file of variables for launched agents. */
export function getEnvFilePath(paths: Paths): string {
  return join(paths.state, 'env');
}

function ensureWritableDirectory(path: string): string {
  try {
    accessSync(ensurePrivateDirectory(path), constants.W_OK);
    return realpathSync.native(path);
  } catch (cause) {
    throw new HcomError(
      `cannot write to the state directory ${path} (${getErrorCode(cause)}). Make it writable, or set HCOM_DIR to a ` +
        'writable directory. In a sandbox, run hcom as a plain command, with no pipe, variable or redirection.',
      { cause },
    );
  }
}
