import { setTimeout as sleep, setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { readCursor, saveCursor } from '../../store/cursors.ts';
import type { EventRange } from '../../store/event-search.ts';
import { getLastEventId } from '../../store/events.ts';
import type { Daemon } from '../runtime/service.ts';

export type EventIdRange = Pick<EventRange, 'afterId' | 'upToId'>;

/**
 * Marks the events up to `eventId` as handled. `effects` run in one transaction with the storing of the cursor, so the
 * daemon's death neither loses nor repeats them.
 */
export type AdvanceCursor = (eventId: number, effects?: readonly (() => void)[]) => void;

/** Handles the start of the range, or all of it, and must advance the cursor. It is called again for the remainder. */
export type EventRangeHandler = (idRange: EventIdRange, advanceCursor: AdvanceCursor) => Promise<void>;

export interface TailOptions {
  readonly debounceMs?: number;
  /** Events that are further than this from the end of the log are skipped. */
  readonly maxBacklog?: number;
}

const cursorSaveIntervalMs = 2000;
/** After a slow handler the daemon pauses this many times as long, so that hook calls get most of its time. */
const pauseFactor = 10;
const maxPauseMs = 500;

/** Passes each new event to `handleRange` once, from the position that is stored under `cursorName`. */
export function tailEventLog(
  daemon: Daemon,
  cursorName: string,
  handleRange: EventRangeHandler,
  { debounceMs = 20, maxBacklog = 100_000 }: TailOptions = {},
): void {
  const { store } = daemon.runtime;
  let cursorId = Math.min(readCursor(store, cursorName) ?? 0, getLastEventId(store));
  let savedCursorId = cursorId;
  const commitCursor = (eventId: number, effects: readonly (() => void)[]): void => {
    store.write(() => {
      for (const effect of effects) effect();
      saveCursor(store, cursorName, eventId);
    });
    savedCursorId = eventId;
  };
  const advanceCursor: AdvanceCursor = (eventId, effects = []) => {
    if (effects.length > 0) commitCursor(eventId, effects);
    cursorId = eventId;
  };

  daemon.onChange(async () => {
    const upToId = getLastEventId(store);
    const startedAt = performance.now();
    while (cursorId < upToId) {
      await handleRange({ afterId: Math.max(cursorId, upToId - maxBacklog), upToId }, advanceCursor);
      if (cursorId < upToId) await yieldToEventLoop();
    }
    const pauseMs = Math.min((performance.now() - startedAt) * pauseFactor, maxPauseMs);
    if (pauseMs > debounceMs) await sleep(pauseMs - debounceMs);
  }, debounceMs);
  // Handling an event without effects again is harmless, so the cursor past such events is stored only now and then.
  const saveProgress = (): void => {
    if (savedCursorId < cursorId) commitCursor(cursorId, []);
  };
  daemon.runEvery(cursorSaveIntervalMs, saveProgress);
  daemon.signal.addEventListener('abort', saveProgress);
}
