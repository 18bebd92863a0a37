import type { Layout, PaneLaunch } from './driver.ts';
import { toError } from './errors.ts';
import type { Pane } from './types.ts';

/** In smaller panes, agent CLIs truncate their dialogs. */
const minPaneSize = { width: 70, height: 20 };

export interface Area {
  readonly id: string;
  readonly width: number;
  readonly height: number;
  /** Set if the terminal's layout allows only this split direction. */
  readonly forcedDirection?: Split['direction'];
}

export interface Split {
  readonly id: string;
  readonly direction: 'right' | 'down';
}

/** Terminal-specific operations used by `placeLaunches`. */
export interface Splitter {
  /** Lists the panes in the caller's window that may be split. */
  listAreas(): Promise<Area[]>;
  split(launch: PaneLaunch, split: Split): Promise<Pane>;
  /** Opens each launch in a new tab or window. */
  openOverflow(launches: readonly PaneLaunch[]): Promise<(Pane | Error)[]>;
}

/** Splits panes while both halves stay at least `minPaneSize`, then opens the remaining launches in tabs or windows. */
export async function placeLaunches(
  launches: readonly PaneLaunch[],
  layout: Layout,
  splitter: Splitter,
): Promise<(Pane | Error)[]> {
  const panes: (Pane | Error)[] = [];
  for (const launch of layout === 'split' ? launches : []) {
    const split = chooseSplit(await splitter.listAreas().catch(() => []));
    if (!split) break;
    panes.push(await splitter.split(launch, split).catch(toError));
  }
  const remaining = launches.slice(panes.length);
  return remaining.length > 0 ? [...panes, ...(await splitter.openOverflow(remaining))] : panes;
}

/**
 * Chooses the largest splittable pane, preferring a side-by-side split. Ties go to the last pane, because the caller's
 * is listed first.
 */
function chooseSplit(areas: readonly Area[]): Split | undefined {
  const bySize = areas.toReversed().sort((a, b) => b.width * b.height - a.width * a.height);
  for (const { id, width, height, forcedDirection } of bySize) {
    // A border takes one column, and each half may have a title row.
    const isWide = width >= 2 * minPaneSize.width + 1 && height >= minPaneSize.height;
    const isTall = height >= 2 * minPaneSize.height + 2 && width >= minPaneSize.width;
    if (isWide && forcedDirection !== 'down') return { id, direction: 'right' };
    if (isTall && forcedDirection !== 'right') return { id, direction: 'down' };
  }
  return undefined;
}
