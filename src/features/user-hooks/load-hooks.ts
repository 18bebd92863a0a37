import { statSync } from 'node:fs';
import type { Paths } from '../../core/runtime/paths.ts';
import { isTrusted } from '../../core/runtime/trust.ts';
import { getErrorCode, getErrorMessage } from '../../lib/errors.ts';
import { readText } from '../../lib/fs/files.ts';
import { needsTrust } from './config-paths.ts';
import type { ParsedUserHooks, UserHook, UserHookFile } from './user-hook.ts';

interface CachedFile extends ParsedUserHooks {
  readonly fingerprint: string;
  readonly text: string;
}

const maxFileBytes = 1024 * 1024;
const fileCache = new Map<string, CachedFile>();

/** Loads the trusted hooks of `files`, with errors for the rest. A later file's hook overrides one of the same name. */
export async function loadUserHooks(paths: Paths, files: readonly UserHookFile[]): Promise<ParsedUserHooks> {
  const userHooks = new Map<string, UserHook>();
  const errors: string[] = [];
  for (const file of files) {
    const parsed = await loadTrustedFile(paths, file);
    for (const userHook of parsed.userHooks) userHooks.set(userHook.name, userHook);
    errors.push(...parsed.errors);
  }
  return { userHooks: [...userHooks.values()], errors };
}

/** Parses `file` without checking whether it is trusted. */
export async function loadUserHookFile(file: UserHookFile): Promise<ParsedUserHooks & { readonly text?: string }> {
  try {
    const stat = statSync(file.path);
    if (!stat.isFile() || stat.size > maxFileBytes) throw new Error(`it must be a file of up to ${maxFileBytes} bytes`);
    const fingerprint = `${file.project} ${stat.ino} ${stat.ctimeMs} ${stat.size}`;
    const cached = fileCache.get(file.path);
    if (cached?.fingerprint === fingerprint) return cached;
    const text = readText(file.path) ?? '';
    const entry = { ...(await import('./parse.ts')).parseUserHooks(file, text), fingerprint, text };
    fileCache.set(file.path, entry);
    return entry;
  } catch (error) {
    return {
      userHooks: [],
      errors: getErrorCode(error) === 'ENOENT' ? [] : [`cannot read ${file.path}: ${getErrorMessage(error)}.`],
    };
  }
}

export function formatUntrustedError(path: string, { project }: UserHookFile): string {
  return `${path} is new or has changed, and is not trusted. Read it, then run${project ? ` in ${project}` : ''}: hcom hooks trust`;
}

async function loadTrustedFile(paths: Paths, file: UserHookFile): Promise<ParsedUserHooks> {
  const parsed = await loadUserHookFile(file);
  const canRun = parsed.text === undefined || !needsTrust(paths, file) || isTrusted(paths, file.path, parsed.text);
  return canRun ? parsed : { userHooks: [], errors: [formatUntrustedError(file.path, file)] };
}
