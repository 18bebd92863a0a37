import PQueue from 'p-queue';
import type { Batch, Driver } from './driver.ts';
import { createPaneGoneError, recoverIfGone } from './errors.ts';
import type { Input, Label, Pane, Screen, TerminalContext } from './types.ts';

/** Maximum concurrent calls per terminal. Each may spawn a process, and a hundred at once would stall the caller. */
const concurrency = 8;

/**
 * Adapter for a terminal that cannot check ownership and act atomically. Panes are listed once, and operations run on
 * those whose `ownershipToken` matches.
 */
export interface ListingAdapter<Entry> {
  /**
   * Looks up all `panes` in one listing. An entry is undefined if the pane is closed or its `ownershipToken` differs.
   * `scrollback` is passed before a capture, for terminals that can include screen text in the listing.
   */
  findEntries(panes: Batch, scrollback?: number): Promise<(Entry | undefined)[]>;
  getInputBlocker?(entry: Entry): Screen['inputBlocker'];
  capture(pane: Pane, entry: Entry, scrollback: number): Promise<Screen>;
  sendInput(pane: Pane, entry: Entry, input: Input): Promise<unknown>;
  setLabel(pane: Pane, entry: Entry, label: Label): Promise<unknown>;
  clearLabel(pane: Pane, entry: Entry): Promise<unknown>;
  focus(pane: Pane, entry: Entry): Promise<unknown>;
  /** Returns the argv that attaches to the terminal, if the caller is outside it. */
  getAttachCommand?(pane: Pane, terminalContext: TerminalContext): string[] | undefined;
  close(pane: Pane, entry: Entry): Promise<unknown>;
}

export function createListingDriver<Entry>(
  adapter: ListingAdapter<Entry>,
): Pick<Driver, 'getStates' | 'capture' | 'sendInput' | 'setLabels' | 'focus' | 'close'> {
  async function mapPanes<Result>(
    panes: Batch,
    action: (pane: Pane, entry: Entry, index: number) => Promise<Result>,
    scrollback?: number,
  ): Promise<(Result | undefined)[]> {
    const entries = await adapter.findEntries(panes, scrollback);
    const tasks = panes.map((pane, index) => async () => {
      const entry = entries[index];
      return entry && action(pane, entry, index).catch(recoverIfGone(undefined));
    });
    return new PQueue({ concurrency }).addAll(tasks);
  }

  return {
    async getStates(panes) {
      const entries = await adapter.findEntries(panes);
      return entries.map((entry) =>
        !entry ? 'gone' : adapter.getInputBlocker?.(entry) === 'exited' ? 'exited' : 'running',
      );
    },

    capture(panes, scrollback) {
      const captureOne = async (pane: Pane, entry: Entry): Promise<Screen> => {
        const inputBlocker = adapter.getInputBlocker?.(entry);
        return { ...(await adapter.capture(pane, entry, scrollback)), ...(inputBlocker && { inputBlocker }) };
      };
      return mapPanes(panes, captureOne, scrollback);
    },

    async sendInput(pane, input) {
      const [entry] = await adapter.findEntries([pane]);
      if (!entry || adapter.getInputBlocker?.(entry)) return false;
      await adapter.sendInput(pane, entry, input);
      return true;
    },

    async setLabels(labels) {
      const panes: Batch = [labels[0].pane, ...labels.slice(1).map(({ pane }) => pane)];
      await mapPanes(panes, (pane, entry, index) => adapter.setLabel(pane, entry, (labels[index] ?? labels[0]).label));
    },

    async focus(pane, terminalContext) {
      const [entry] = await adapter.findEntries([pane]);
      if (!entry) throw createPaneGoneError(pane.terminal);
      await adapter.focus(pane, entry);
      const argv = adapter.getAttachCommand?.(pane, terminalContext);
      return argv ? { argv } : {};
    },

    async close(panes) {
      await mapPanes(panes, (pane, entry) =>
        pane.isBorrowed ? adapter.clearLabel(pane, entry) : adapter.close(pane, entry),
      );
    },
  };
}

/** Returns an argv that prints `hint`, waits one second, then execs `argv`. */
export function prependHint(hint: string, argv: readonly string[]): string[] {
  return ['/bin/sh', '-c', 'echo "$0"; sleep 1; exec "$@"', hint, ...argv];
}
