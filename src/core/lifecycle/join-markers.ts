// Hooks installed by `hcom hooks add` fire in every session of a CLI, but call hcom only if its marker file exists.

import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePrivateDirectory, readText } from '../../lib/fs/files.ts';
import type { Paths } from '../runtime/paths.ts';

export function markJoined(paths: Paths, conversationId: string): void {
  // `conversationId` comes from the caller's environment, so reject path traversal.
  if (!/^\w[\w.-]{0,199}$/.test(conversationId)) return;
  // Not written atomically: the daemon would delete a temporary file in this directory as a stale marker.
  writeFileSync(join(ensurePrivateDirectory(getMarkerDirectory(paths)), conversationId), paths.state, { mode: 0o600 });
}

/** All state directories share the marker directory, so each marker contains the path of the one that owns it. */
export function removeMarkers(paths: Paths, isJoined: (conversationId: string) => boolean): void {
  const directory = getMarkerDirectory(paths);
  for (const id of existsSync(directory) ? readdirSync(directory) : []) {
    if (!isJoined(id) && readText(join(directory, id)) === paths.state) rmSync(join(directory, id), { force: true });
  }
}

function getMarkerDirectory({ home }: Paths): string {
  return join(home, 'joined');
}
