import { dirname, join } from 'node:path';
import type { Environment } from '../../src/lib/process/environment.ts';
import { listPaths, mayFilesMatch } from '../common/files.ts';
import { getConfigDirectory } from './names.ts';

const managedDirectory = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

/** A plugin can have Stop hooks too. */
export const stopHookPattern = /"Stop"\s*:|"enabledPlugins"\s*:\s*\{\s*"/;
/** Matches the raw text, because Claude Code accepts files that a strict JSON parser rejects. */
const inboxBlockerPattern = /"bypassPermissions"|"crossSessionInbound"\s*:(?!\s*"accept")/;

/** Lists every settings file that Claude Code may load when run in `directory`, existing or not. */
export function listSettingsFiles(directory: string, env: Environment): string[] {
  return [
    join(getConfigDirectory(env), 'settings.json'),
    join(getConfigDirectory(env), 'remote-settings.json'),
    join(managedDirectory, 'managed-settings.json'),
    ...listPaths(join(managedDirectory, 'managed-settings.d')),
    join(directory, '.claude/settings.json'),
    ...listAncestors(directory).map((ancestor) => join(ancestor, '.claude/settings.local.json')),
  ];
}

/** Whether any of `files` may make the inbox hold or reject a message. Returns true if one cannot be read. */
export function mayFilesBlockInbox(files: readonly string[]): boolean {
  return mayFilesMatch(files, inboxBlockerPattern);
}

export function maySettingsBlockInbox(settings: string): boolean {
  return inboxBlockerPattern.test(settings);
}

function listAncestors(ancestor: string): string[] {
  return dirname(ancestor) === ancestor ? [ancestor] : [ancestor, ...listAncestors(dirname(ancestor))];
}
