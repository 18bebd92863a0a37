import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runClient } from '../run-client.ts';

/** Describes tmux from its `tmux -V` output. Throws if the version is older than 3.2. */
export function describeTmux(binary: string, versionOutput: string): string {
  const version = versionOutput.trim();
  if (!/^tmux ([12]\.|3\.[01](?!\d))/.test(version)) return `${version} at ${binary}`;
  throw new Error(`${binary} is ${version}. Install version 3.2 or later.`);
}

/** Like `describeTmux`, without a running server. A successful result is cached in a file to avoid spawning tmux. */
export async function describeInstalledTmux(binary: string, runDirectory: string): Promise<string> {
  const cachePath = join(runDirectory, 'tmux-version');
  const fingerprint = `${binary} ${statSync(binary).ctimeMs}`;
  const [cachedFingerprint, cachedDescription, end] =
    ignoreErrors(() => readFileSync(cachePath, 'utf8'))?.split('\n') ?? [];
  if (cachedFingerprint === fingerprint && cachedDescription && end === '') return cachedDescription;
  const { isOk, stdout, stderr } = await runClient(binary, ['-V'], {});
  if (!isOk) throw new Error(`${binary} does not run (${stderr.trim()}). Install it again.`);
  const description = describeTmux(binary, stdout);
  ignoreErrors(() => writeFileSync(cachePath, `${fingerprint}\n${description}\n`, { mode: 0o600 }));
  return description;
}

/** The cache file may be missing, and is not writable in a sandbox. */
function ignoreErrors<Result>(callback: () => Result): Result | undefined {
  try {
    return callback();
  } catch {
    return undefined;
  }
}
