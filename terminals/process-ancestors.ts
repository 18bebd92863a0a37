import { iterateAncestors, type ProcessInfo } from '../src/lib/process/process-table.ts';

/** The program that draws the nearest controlling terminal of `pid`: the first ancestor that does not itself run on it. */
export function findTerminalOwner(pid?: number): ProcessInfo | undefined {
  const ancestors = [...iterateAncestors(pid)];
  const tty = ancestors.find((ancestor) => ancestor.tty)?.tty;
  return tty ? ancestors[ancestors.findLastIndex((ancestor) => ancestor.tty === tty) + 1] : undefined;
}
