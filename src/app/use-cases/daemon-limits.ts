import type { Selection } from '../../../hooks/index.ts';
// Every hook call waits while the daemon computes, so a request past one of these limits runs in another process.

/** Each pattern is compared with every current claim. */
export const maxClaimPatternsInDaemon = 20;

/** Reading more exchanges of a transcript would raise the daemon's memory use. */
export const maxExchangesInDaemon = 10;

export function countSelectedExchanges(selection: Selection): number {
  return 'last' in selection ? selection.last : selection.to - selection.from + 1;
}
