import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { HcomError } from '../../lib/errors.ts';
import type { Paths } from '../runtime/paths.ts';

/** A database with the log's schema, named `session-TIME` (from a reset) or `status-MONTH` (old status events). */
export interface Archive {
  readonly name: string;
  readonly directory: string;
  readonly database: string;
}

export function getArchive(paths: Paths, name: string): Archive {
  const directory = join(paths.state, 'archive', name);
  return { name, directory, database: join(directory, 'data.db') };
}

/** Lists session archives, then status archives, each newest first. Skips the Rust hcom's, which have no `data.db`. */
export function listArchives(paths: Paths): Archive[] {
  const { directory } = getArchive(paths, '');
  const names = existsSync(directory) ? readdirSync(directory).sort().reverse() : [];
  return ['session-', 'status-']
    .flatMap((prefix) => names.filter((name) => name.startsWith(prefix)))
    .map((name) => getArchive(paths, name))
    .filter(({ database }) => existsSync(database));
}

/** `selector` is a 1-based index into `archives`, or a substring of an archive's name. */
export function selectArchive<Item extends Archive>(archives: readonly Item[], selector: string): Item {
  const archive = /^\d{1,3}$/.test(selector)
    ? archives[Number(selector) - 1]
    : archives.find(({ name }) => name.includes(selector));
  if (archive) return archive;
  throw new HcomError(`there is no archive '${selector}'. See: hcom archive`);
}
