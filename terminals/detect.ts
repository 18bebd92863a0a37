import { iterateAncestors } from '../src/lib/process/process-table.ts';
import type { Driver } from './driver.ts';
import { findTerminalOwner } from './process-ancestors.ts';
import { drivers } from './registry.ts';
import { findVisibleTmuxCaller } from './tmux/open.ts';
import type { TerminalContext } from './types.ts';

export interface DetectedTerminal {
  readonly driver: Driver;
  readonly reason: string;
}

/**
 * Finds the innermost terminal that contains the caller. Environment variables alone are ambiguous because they are
 * inherited: tmux inherits kitty's, and an editor started from tmux inherits tmux's.
 */
export async function findInnermostTerminal(terminalContext: TerminalContext): Promise<DetectedTerminal | undefined> {
  const { env, pid } = terminalContext;
  const candidates = drivers.filter((driver) => driver.matchesEnvironment(env));
  if (candidates.length === 0) return undefined;
  for (const { name } of iterateAncestors(pid)) {
    const driver = candidates.find((candidate) => name.includes(candidate.name));
    if (driver)
      return excludePrivateServer({
        driver,
        reason: `The nearest terminal among the caller's ancestor processes is ${driver.name}.`,
      });
  }
  const program = env.TERM_PROGRAM?.toLowerCase();
  const driver = candidates.find((candidate) => !program || program === candidate.name);
  return driver && excludePrivateServer({ driver, reason: `The environment names a ${driver.name} pane.` });

  function excludePrivateServer(detected: DetectedTerminal): DetectedTerminal | undefined {
    return detected.driver.name === 'tmux' && !findVisibleTmuxCaller(terminalContext) ? undefined : detected;
  }
}

/** Finds the terminal that owns the caller's tty directly, with no editor, ssh or other terminal in between. */
export async function findHostTerminal({ env, pid }: TerminalContext): Promise<Driver | undefined> {
  const candidates = drivers.filter((driver) => driver.matchesEnvironment(env));
  if (candidates.length === 0) return undefined;
  const owner = findTerminalOwner(pid);
  return candidates.find((driver) => !owner || owner.name.includes(driver.name));
}
