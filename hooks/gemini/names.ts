import type { Environment } from '../../src/lib/process/environment.ts';
import { resolveHomePath } from '../common/directories.ts';
import type { ToolNames } from '../common/tool-calls.ts';

export const toolNames: ToolNames = { shells: ['run_shell_command'], editors: ['write_file', 'replace'] };

export function getConfigDirectory(env: Environment): string {
  return resolveHomePath({ HOME: env.GEMINI_CLI_HOME || env.HOME }, '.gemini');
}
