import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { findLastSummarizedBlock, getEventBlockIndex, summarizeBlock } from '../../store/block-summaries.ts';
import { getFirstEventId } from '../../store/event-search.ts';
import { getLastEventId } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';

/** Summarizes the event blocks completed since the last call, yielding to the event loop between blocks. */
export async function summarizeNewBlocks(store: Store): Promise<void> {
  for (;;) {
    const nextBlock = Math.max((findLastSummarizedBlock(store) ?? -1) + 1, getEventBlockIndex(getFirstEventId(store)));
    if (nextBlock >= getEventBlockIndex(getLastEventId(store))) return;
    summarizeBlock(store, nextBlock);
    await yieldToEventLoop();
  }
}
