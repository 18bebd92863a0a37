import type { Environment } from '../../src/lib/process/environment.ts';
import { resolveHomePath } from '../common/directories.ts';
import type { ToolNames } from '../common/tool-calls.ts';

export const toolNames: ToolNames = { shells: ['bash'], editors: ['write', 'edit'] };

export function getConfigDirectory(env: Environment): string {
  return env.PI_CODING_AGENT_DIR || resolveHomePath(env, '.pi/agent');
}
