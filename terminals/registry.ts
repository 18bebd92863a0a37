import type { Driver } from './driver.ts';
import { herdrDriver } from './herdr/index.ts';
import { kittyDriver } from './kitty/index.ts';
import { memoizePerContext } from './memoize.ts';
import { tmuxDriver } from './tmux/index.ts';
import { weztermDriver } from './wezterm/index.ts';
import { zellijDriver } from './zellij/index.ts';

/** Multiplexers come first: if detection is ambiguous, they are more likely to be the innermost terminal. */
const all = [tmuxDriver, zellijDriver, herdrDriver, weztermDriver, kittyDriver];

export const drivers: readonly Driver[] = all.map((driver) => ({ ...driver, probe: memoizePerContext(driver.probe) }));

export function getDriver(name: string): Driver {
  const driver = drivers.find((candidate) => candidate.name === name);
  if (!driver) throw new Error(`This version has no driver for the terminal '${name}'. Upgrade hcom.`);
  return driver;
}
