import { formatPathPattern } from '../../features/claims/path-pattern.ts';
import type { Claim } from '../../store/claims.ts';

const unitSizesMs = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

export function formatAcquiredClaims(claims: readonly Claim[], ttlMs: number): string {
  return claims.map((claim) => `Claimed ${formatPathPattern(claim)} for ${formatExactDuration(ttlMs)}\n`).join('');
}

export function formatReleasedClaims(claims: readonly Claim[]): string {
  return claims.map((claim) => `Released ${formatPathPattern(claim)}\n`).join('') || 'You hold no claims.\n';
}

/** Uses the largest unit that leaves no remainder: `90m`, not `1h`. */
function formatExactDuration(milliseconds: number): string {
  const [unit, size] = Object.entries(unitSizesMs).find(([, size]) => milliseconds % size === 0) ?? ['ms', 1];
  return `${milliseconds / size}${unit}`;
}
