import { type Caller, isRestricted, requireIdentity } from '../../core/agents/caller.ts';
import { resolveDisplayName, userName } from '../../core/agents/names.ts';
import { HcomError } from '../../lib/errors.ts';
import { isPathWithin, resolveRealPath } from '../../lib/fs/real-path.ts';
import { formatAge, toSingleLine } from '../../lib/text/format.ts';
import {
  type Claim,
  countClaims,
  deleteClaim,
  deleteExpiredClaims,
  listActiveClaims,
  type PathPattern,
  saveClaim,
} from '../../store/claims.ts';
import type { Store } from '../../store/store.ts';
import { formatPathPattern, hasPatternOverlap, matchesPathPattern } from './path-pattern.ts';

export const defaultClaimTtlMs = 3_600_000;
export interface ClaimOptions {
  readonly ttlMs: number;
  readonly reason: string;
}

const maxClaims = 2000;

/** Claims all `patterns` for the caller, or none of them. Claiming a pattern again renews it. */
export function acquireClaims(
  store: Store,
  caller: Caller,
  patterns: readonly PathPattern[],
  options: ClaimOptions,
): Claim[] {
  assertClaimLimit(patterns.length);
  const holder = resolveHolder(caller);
  const expiresAt = Date.now() + options.ttlMs;
  const requested = patterns.map((pattern) => ({
    ...pattern,
    holder,
    reason: toSingleLine(options.reason, 200),
    expiresAt,
  }));
  for (const pattern of patterns) assertWithinWorkspace(caller, pattern);
  const listOtherClaims = (): Claim[] => listActiveClaims(store).filter((claim) => claim.holder !== holder);
  // Pairwise comparison is slow for many claims, so only those added meanwhile are compared under the write lock.
  const existingClaims = listOtherClaims();
  assertNoConflict(store, requested, existingClaims);
  const checkedPatterns = new Set(existingClaims.map(formatPathPattern));
  return store.write(() => {
    const addedClaims = listOtherClaims().filter((claim) => !checkedPatterns.has(formatPathPattern(claim)));
    assertNoConflict(store, requested, addedClaims);
    deleteExpiredClaims(store);
    for (const claim of requested) saveClaim(store, claim);
    assertClaimLimit(countClaims(store));
    return requested;
  });
}

/** Releases the caller's claims within `patterns`, or all if it is empty. The user may release any claim it names. */
export function releaseClaims(store: Store, caller: Caller, patterns: readonly PathPattern[]): Claim[] {
  const holder = resolveHolder(caller);
  return store.write(() => {
    const activeClaims = listActiveClaims(store);
    const ownClaims = activeClaims.filter((claim) => claim.holder === holder);
    const requireClaimsWithin = (pattern: PathPattern): Claim[] => {
      const found = (holder === userName ? activeClaims : ownClaims).filter((claim) =>
        matchesPathPattern(pattern, formatPathPattern(claim)),
      );
      if (found.length > 0) return found;
      const overlapping = activeClaims.find((claim) => hasPatternOverlap(claim, pattern));
      const holderHint = overlapping
        ? ` ${resolveDisplayName(store, overlapping.holder)} holds ${formatPathPattern(overlapping)}.`
        : '';
      throw new HcomError(`you hold no claim at ${formatPathPattern(pattern)}.${holderHint} See: hcom claims`);
    };
    const released = patterns.length > 0 ? [...new Set(patterns.flatMap(requireClaimsWithin))] : ownClaims;
    for (const claim of released) deleteClaim(store, claim);
    return released;
  });
}

/** Returns an error message if another holder has claimed one of `paths`. The oldest matching claim decides. */
export function findWriteConflict(
  store: Store,
  claims: readonly Claim[],
  paths: readonly string[],
  isOwn: (holder: string) => boolean,
): string | undefined {
  for (const path of paths.map((writtenPath) => resolveRealPath(writtenPath))) {
    const oldest = claims.find((claim) => matchesPathPattern(claim, path));
    if (oldest && !isOwn(oldest.holder)) return formatConflict(store, oldest, path);
  }
  return undefined;
}

function assertNoConflict(store: Store, requested: readonly PathPattern[], claims: readonly Claim[]): void {
  const conflict = claims.find((claim) => requested.some((pattern) => hasPatternOverlap(claim, pattern)));
  if (conflict)
    throw new HcomError(`${formatConflict(store, conflict, formatPathPattern(conflict))}\nNothing was claimed.`);
}

function assertClaimLimit(count: number): void {
  if (count <= maxClaims) return;
  throw new HcomError(
    `the limit of ${maxClaims} claims is exceeded. Claim a directory or a glob instead of its files.`,
  );
}

function formatConflict(store: Store, { holder, reason, expiresAt }: Claim, path: string): string {
  const name = resolveDisplayName(store, holder);
  const reasonSuffix = reason ? `, who gave the reason ${JSON.stringify(reason)}` : '';
  return (
    `${toSingleLine(path, 500)} is claimed for ${formatAge(expiresAt - Date.now())} more by ${name}${reasonSuffix}. ` +
    `Ask for it with: hcom send @${name} --intent request -- 'what you need to change'`
  );
}

/** Unlike sending a message, a restricted agent cannot claim or release under another agent's name. */
function resolveHolder(caller: Caller): string {
  const { agent, host, tool } = caller;
  if (!agent && !host && !tool) return userName;
  const { name, subagent } = requireIdentity(caller);
  if (!host || !isRestricted(caller) || [name, subagent?.parent].includes(host.name)) return name;
  throw new HcomError(`you are ${host.name}, and cannot claim or release for ${name}. Leave out --name.`);
}

/** `claim` is pre-approved, so it must not let an agent lock files that it could not write itself. */
function assertWithinWorkspace(caller: Caller, { base }: PathPattern): void {
  const { host } = caller;
  if (!host || !isRestricted(caller) || isPathWithin(base, resolveRealPath(host.directory))) return;
  throw new HcomError(`${base} is outside your workspace (${host.directory}), so you cannot claim it.`);
}
