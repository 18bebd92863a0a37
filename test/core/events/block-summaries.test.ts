import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findEvents } from '../../../src/core/events/search.ts';
import { summarizeNewBlocks } from '../../../src/core/events/summarize-blocks.ts';
import { findBlocksWithoutMatches, findLastSummarizedBlock } from '../../../src/store/block-summaries.ts';
import { fullIdRange, listEventsInRange } from '../../../src/store/event-search.ts';
import { formatTimestamp } from '../../../src/store/events.ts';
import { createTestRuntime } from '../../support/runtime.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { createEditEntry, createShellEntry, type LogEntry, writeLog } from './log.ts';

const hourMs = 3_600_000;
const fragments = ['git', 'Push', ' ', '/', '*', '%', '_', '"', '\\', '\n', '\0', ',', 'é', 'Σ', '😀', '.ts', '^', '='];
const text = fc.array(fc.constantFrom(...fragments), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));

test('block summaries never change search results, for arbitrary text and non-monotonic timestamps', async () => {
  const { environment, runtime, store } = createTestRuntime();
  const rareTexts = fc.sample(text, { seed: 1, numRuns: 60 });
  const entries = Array.from({ length: 6500 }, (_, index): LogEntry => {
    const [word, agoMs] = [rareTexts[index / 125], [9, 8, 2, 7, 6, 1, 0][Math.floor(index / 950)] * hourMs];
    if (word === undefined) return createShellEntry('luna', 'ls', agoMs);
    const kinds: LogEntry[] = [
      createShellEntry('luna', word, agoMs),
      createEditEntry('luna', `/p/${word}`, agoMs),
      ['status', 'luna', { status: 'listening', context: word }, agoMs],
      ['message', 'luna', { from: 'luna', text: 'hi', mentions: [word] }, agoMs],
    ];
    return kinds[(index / 125) % kinds.length];
  });
  writeLog(environment, entries);
  await summarizeNewBlocks(store);
  expect(findLastSummarizedBlock(store)).toBe(5);

  const time = fc.integer({ min: 0, max: 10 }).map((hours) => formatTimestamp(Date.now() - (hours - 0.5) * hourMs));
  const nonEmptyArray = (value) => fc.array(value, { minLength: 1, maxLength: 2 });
  // A command-line argument cannot contain NUL.
  const pattern = nonEmptyArray(fc.oneof(text, fc.constantFrom(...rareTexts)).filter((one) => !one.includes('\0')));
  const filters = fc.tuple(
    fc.oneof(...['cmd', 'file', 'context', 'mention'].map((field) => fc.record({ [field]: pattern }))),
    fc.oneof(fc.constant({}), fc.record({ after: nonEmptyArray(time) }), fc.record({ before: nonEmptyArray(time) })),
  );
  let nonEmptyResultCount = 0;
  await fc.assert(
    fc.asyncProperty(filters, fc.constantFrom('oldest', 'newest'), async ([words, times], from) => {
      for (const filter of [{ ...words, ...times }, times]) {
        const span = { ...fullIdRange, limit: 5, from };
        const expected = listEventsInRange(store, filter, span);
        if (filter !== times && expected.length > 0) nonEmptyResultCount++;
        expect(await findEvents(runtime, filter, span)).toEqual(expected);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
  expect(nonEmptyResultCount).toBeGreaterThan(30);
});

test('the daemon summarizes each completed block, and removes archived events from the summaries', async () => {
  const { environment, store } = createTestRuntime();
  const getCommand = (index: number) => (index === 10 ? 'ancient' : index === 1500 ? 'git push' : 'ls');
  const getAgeMs = (index: number) => (index < 20 ? 30 * 24 * hourMs : 0);
  writeLog(
    environment,
    Array.from({ length: 3500 }, (_, index) => createShellEntry('luna', getCommand(index), getAgeMs(index))),
  );
  const listSkippedBlocks = (cmd: string) => [...findBlocksWithoutMatches(store, { cmd: [cmd] }, 0, 9)];
  await summarizeNewBlocks(store);
  expect([listSkippedBlocks('^git'), listSkippedBlocks('ancient')]).toEqual([
    [0, 2],
    [1, 2],
  ]);
  writeLog(environment, Array(1000).fill(createShellEntry('luna', 'ls')));
  await environment.getDaemonPid();
  await waitUntil(() => listSkippedBlocks('ancient').length === 4);
  expect(listSkippedBlocks('ancient')).toEqual([0, 1, 2, 3]);
});
