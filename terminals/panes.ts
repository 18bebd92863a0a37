import type { Batch, Driver, LabelledPane } from './driver.ts';
import { GoneError, recoverIfGone } from './errors.ts';
import { encodeInput } from './keys.ts';
import { drivers, getDriver } from './registry.ts';
import { sanitizePaste } from './text.ts';
import type { Input, Pane, PaneState, Screen, TerminalContext } from './types.ts';

/** Serializes input: the most recently queued send for each pane. */
const pendingInputByPane = new Map<string, Promise<unknown>>();

export function getPaneStates(panes: readonly Pane[]): Promise<PaneState[]> {
  return queryEachServer(panes, (driver, batch) =>
    driver.getStates(batch).catch((error) => batch.map(() => (error instanceof GoneError ? 'gone' : 'unreachable'))),
  );
}

/** A result is undefined if the pane is closed, its `ownershipToken` differs or the terminal timed out. */
export function capturePanes(
  panes: readonly Pane[],
  { scrollback = 0 }: { scrollback?: number } = {},
): Promise<(Screen | undefined)[]> {
  return queryEachServer(panes, (driver, batch) =>
    driver.capture(batch, scrollback).catch(() => batch.map(() => undefined)),
  );
}

/** Returns false, having sent nothing, if the pane cannot accept input. Throws on an unknown key or a timeout. */
export async function sendPaneInput(pane: Pane, input: Input): Promise<boolean> {
  const sanitized = 'paste' in input ? { paste: sanitizePaste(input.paste) } : input;
  if (encodeInput(sanitized) === '')
    return (await capturePanes([pane])).some((screen) => screen && !screen.inputBlocker);
  const key = `${getServerKey(pane)} ${pane.id}`;
  const send = (): Promise<boolean> => getDriver(pane.terminal).sendInput(pane, sanitized).catch(recoverIfGone(false));
  const pending = (pendingInputByPane.get(key) ?? Promise.resolve()).then(send, send);
  pendingInputByPane.set(key, pending);
  return pending.finally(() => pendingInputByPane.get(key) === pending && pendingInputByPane.delete(key));
}

export function labelPanes(labels: readonly LabelledPane[]): Promise<void> {
  const batches = groupByServer(labels, ({ pane }) => pane);
  return waitForAll(batches.map((batch) => getDriver(batch[0].pane.terminal).setLabels(batch)));
}

/** Focuses `pane`. If that requires attaching in the caller's terminal, returns the argv to `exec` there. */
export function focusPane(pane: Pane, terminalContext: TerminalContext): Promise<{ argv?: string[] }> {
  return getDriver(pane.terminal).focus(pane, terminalContext);
}

/** A borrowed pane is released but stays open. */
export function closePanes(panes: readonly Pane[]): Promise<void> {
  return runOnEachServer(panes, (driver, batch) => driver.close(batch));
}

/** Shows `text` to the user in each terminal that contains one of `panes`. */
export function alertUser(panes: readonly Pane[], text: string): Promise<void> {
  return runOnEachServer(panes, (driver, batch) => driver.alert?.(batch, text));
}

/** Sets server-wide options in the terminals that support them. */
export function publishOptions(panes: readonly Pane[], options: Readonly<Record<string, string>>): Promise<void> {
  return runOnEachServer(panes, (driver, batch) => driver.publishOptions?.(batch, options));
}

/** Returns the caller's terminal as a target for `alertUser` and `publishOptions`, even if it has no agent pane. */
export function findTerminalStatusTarget(terminalContext: TerminalContext): Pane | undefined {
  return drivers.flatMap((driver) => driver.findStatusTarget?.(terminalContext) ?? [])[0];
}

async function queryEachServer<Result>(
  panes: readonly Pane[],
  query: (driver: Driver, batch: Batch) => Promise<Result[]>,
): Promise<Result[]> {
  const results = new Map<Pane | undefined, Result>();
  const queries = groupByServer(panes, (pane) => pane).map(async (batch) => {
    const batchResults = await query(getDriver(batch[0].terminal), batch);
    for (const [index, result] of batchResults.entries()) results.set(batch[index], result);
  });
  await Promise.all(queries);
  return panes.map((pane) => results.get(pane) as Result);
}

function runOnEachServer(
  panes: readonly Pane[],
  action: (driver: Driver, batch: Batch) => Promise<void> | undefined,
): Promise<void> {
  return waitForAll(groupByServer(panes, (pane) => pane).map((batch) => action(getDriver(batch[0].terminal), batch)));
}

/** Waits for all `calls` to settle, then throws the first error that is not a `GoneError`. */
async function waitForAll(calls: (Promise<void> | undefined)[]): Promise<void> {
  for (const result of await Promise.allSettled(calls)) {
    if (result.status === 'rejected') recoverIfGone(undefined)(result.reason);
  }
}

function groupByServer<Item>(items: readonly Item[], getPane: (item: Item) => Pane): Batch<Item>[] {
  const batches = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = getServerKey(getPane(item));
    const batch = batches.get(key);
    if (batch) batch.push(item);
    else batches.set(key, [item]);
  }
  return [...batches.values()];
}

function getServerKey({ terminal, server }: Pane): string {
  return `${terminal} ${server}`;
}
