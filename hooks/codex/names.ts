import type { Environment } from '../../src/lib/process/environment.ts';
import { resolveHomePath } from '../common/directories.ts';
import type { ToolNames } from '../common/tool-calls.ts';

export const toolNames: ToolNames = { shells: ['Bash'], editors: ['apply_patch'] };

export function getCodexHome(env: Environment): string {
  return env.CODEX_HOME || resolveHomePath(env, '.codex');
}

export function getTranscriptHome(path: string): string {
  return path.replace(/\/(sessions\/\d+\/\d+\/\d+|archived_sessions)\/[^/]+$/, '');
}
