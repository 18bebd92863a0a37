import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../lib/fs/files.ts';
import type { Paths } from './paths.ts';
import { getEnvFilePath } from './paths.ts';
import type { RuntimeContext } from './runtime-context.ts';
import { isStateExposed, isTrusted, saveTrust } from './trust.ts';

/** An executable setting or file that requires the user's approval. */
export interface Approval {
  readonly title: string;
  /** The content to show to the user. */
  readonly text: string;
  /** Trusts the content that was read for `text`, even if the source has changed since. */
  grant(): void;
}

/** The untrusted executable settings, `env` file and scripts of a state directory that others can write. */
export function listStateApprovals({ paths, config }: RuntimeContext): Approval[] {
  if (!isStateExposed(paths)) return [];
  const settings = [...config.listCommandSettings()]
    .filter(([path, value]) => config.findTrustError(path, value))
    .map(([path, text]) => ({
      title: `${path} in ${paths.config}`,
      text,
      grant: () => config.trustSetting(path, text),
    }));
  const env = listFileApprovals(paths, [getEnvFilePath(paths)]).map((file) => ({
    ...file,
    text: redactSecrets(file.text),
  }));
  return [...settings, ...env, ...listFileApprovals(paths, listFilesRecursively(join(paths.state, 'scripts')))];
}

/** One approval for each of `files` that exists and whose current content is not trusted. */
export function listFileApprovals(paths: Paths, files: readonly string[]): Approval[] {
  return [...new Set(files)].flatMap((path) => {
    const text = readText(path);
    if (text === undefined) return [];
    // UTF-8 decoding maps all invalid bytes to U+FFFD, so different binaries could hash alike.
    const content = text.includes('\0') ? readFileSync(path, 'latin1') : text;
    return isTrusted(paths, path, content) ? [] : { title: path, text, grant: () => saveTrust(paths, path, content) };
  });
}

export function listFilesRecursively(directory: string): string[] {
  if (!existsSync(directory)) return [];
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => join(directory, name))
    .filter(isFile);
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function redactSecrets(variables: string): string {
  return variables.replace(/^(\s*(?:export )?\w*(?:KEY|TOKEN|SECRET|PASSWORD)\s*=).+/gim, '$1(not shown)');
}
