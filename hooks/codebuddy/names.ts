import type { Environment } from '../agent-cli.ts';
import { inHome } from '../common/folders.ts';
import type { ToolNames } from '../common/tool-calls.ts';

export const toolNames: ToolNames = { shells: ['Bash'], editors: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'] };

export function configFolder(env: Environment): string {
  return env.CODEBUDDY_CONFIG_DIR || inHome(env, '.codebuddy');
}
