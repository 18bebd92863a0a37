import { type EventRow, type LogEvent, parseEvent } from './events.ts';
import type { Store } from './store.ts';

/** A bundle's references. The content is not copied. */
export interface BundleRefs {
  /** `12` or `5-10`. */
  readonly events: readonly string[];
  /** As the author gave them, so a relative path is relative to the bundle's `directory`. */
  readonly files: readonly string[];
  /** Ranges of the author's conversation: `3-14:normal`. */
  readonly transcript: readonly string[];
}

/** The `data` of a bundle event. Scripts read these names. */
export interface BundleData {
  readonly bundle_id: string;
  readonly title: string;
  readonly description: string;
  readonly refs: BundleRefs;
  readonly extends?: string;
  readonly created_by: string;
  readonly via?: string;
  readonly directory: string;
  /** The author's conversation when the bundle was created, since the author may start another. */
  readonly session_id?: string;
  readonly transcript_path?: string;
}

export type Bundle = LogEvent<BundleData>;

/** The latest bundles whose ids start with `prefix`, newest first. */
export function listLatestBundles(
  store: Store,
  limit: number,
  prefix = '',
  beforeId = Number.MAX_SAFE_INTEGER,
): Bundle[] {
  const sql = `SELECT * FROM events WHERE type = 'bundle' AND id < ? AND instr(data ->> 'bundle_id', ?) = 1
    ORDER BY id DESC LIMIT ?`;
  return store.all<EventRow>(sql, beforeId, prefix, limit).map(parseEvent<BundleData>);
}
