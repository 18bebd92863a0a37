import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { readText, writeFileAtomic } from '../../lib/fs/files.ts';
import type { Paths } from './paths.ts';

/** Whether the state directory is not `~/.hcom`, in which case an agent or a cloned repository may write to it. */
export function isStateExposed(paths: Paths): boolean {
  return !existsSync(paths.home) || realpathSync.native(paths.home) !== paths.state;
}

/** Whether the user has approved exactly this `content` for `item`, such as a file path. */
export function isTrusted(paths: Paths, item: string, content: string): boolean {
  return readText(getTrustRecordPath(paths, item)) === hashText(content);
}

export function saveTrust(paths: Paths, item: string, content: string): void {
  writeFileAtomic(getTrustRecordPath(paths, item), hashText(content), { symlink: 'follow' });
}

function getTrustRecordPath(paths: Paths, item: string): string {
  return join(paths.home, 'trust', hashText(item));
}

function hashText(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
