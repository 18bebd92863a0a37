import type { Store } from './store.ts';

/** A set of files: everything under the real path `base`, or the part of it that `glob` matches. */
export interface PathPattern {
  readonly base: string;
  /** Relative to `base`; empty to match everything under it. */
  readonly glob: string;
}

export interface Claim extends PathPattern {
  /** An agent's base name, or the user's name. A SQL trigger deletes an agent's claims when it stops. */
  readonly holder: string;
  readonly reason: string;
  readonly expiresAt: number;
}

/** Oldest first. */
export function listActiveClaims(store: Store): Claim[] {
  return store.all<Claim>('SELECT * FROM claims WHERE expiresAt > ? ORDER BY rowid', Date.now());
}

export function countClaims(store: Store): number {
  return store.getColumn<number>('SELECT count(*) FROM claims WHERE expiresAt > ?', Date.now())[0] ?? 0;
}

/** Renewing a claim keeps its position in the list, and its reason unless `reason` is non-empty. */
export function saveClaim(store: Store, { holder, base, glob, reason, expiresAt }: Claim): void {
  store.run(
    `INSERT INTO claims (holder, base, glob, reason, expiresAt) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET expiresAt = excluded.expiresAt, reason = coalesce(nullif(excluded.reason, ''), reason)`,
    ...[holder, base, glob, reason, expiresAt],
  );
}

export function deleteClaim(store: Store, { holder, base, glob }: Claim): void {
  store.run('DELETE FROM claims WHERE holder = ? AND base = ? AND glob = ?', holder, base, glob);
}

export function deleteExpiredClaims(store: Store): void {
  store.run('DELETE FROM claims WHERE expiresAt <= ?', Date.now());
}
