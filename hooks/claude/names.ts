import type { Environment } from '../../src/lib/process/environment.ts';
import { resolveHomePath } from '../common/directories.ts';
import type { ToolNames } from '../common/tool-calls.ts';

export const toolNames: ToolNames = { shells: ['Bash'], editors: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'] };

export function getConfigDirectory(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || resolveHomePath(env, '.claude');
}
