import type { Environment } from '../../src/lib/process/environment.ts';
import { resolveHomePath } from '../common/directories.ts';
import type { ToolNames } from '../common/tool-calls.ts';

/** Hook payloads use Claude Code's tool names, and the transcript uses Copilot's. */
export const toolNames: ToolNames = {
  shells: ['Bash', 'bash'],
  editors: ['Write', 'Edit', 'create', 'edit', 'apply_patch'],
};

export function getConfigDirectory(env: Environment): string {
  return env.COPILOT_HOME || resolveHomePath(env, '.copilot');
}
