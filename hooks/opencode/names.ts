import { join, resolve } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { resolveHomePath } from '../common/directories.ts';
import type { ToolNames } from '../common/tool-calls.ts';

export const toolNames: ToolNames = { shells: ['bash'], editors: ['write', 'edit', 'multiedit', 'apply_patch'] };

export function getVariableName(cliName: string, suffix: string): string {
  return `${cliName.toUpperCase()}_${suffix}`;
}

export function getConfigDirectory(cliName: string, env: Environment): string {
  return join(env.XDG_CONFIG_HOME || resolveHomePath(env, '.config'), cliName);
}

/** One database stores all conversations. */
export function getDatabasePath(cliName: string, env: Environment): string {
  const directory = join(env.XDG_DATA_HOME || resolveHomePath(env, '.local/share'), cliName);
  return resolve(directory, env[getVariableName(cliName, 'DB')] || `${cliName}.db`);
}
