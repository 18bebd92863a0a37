import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { initialCursor, readNextLines } from '../../../src/features/file-inboxes/tail.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const generationArbitrary = fc.record({
  lines: fc.array(fc.tuple(fc.string({ unit: fc.constantFrom('a', 'é', '🙂') }), lineEnd), { maxLength: 8 }),
  /** The length of each append, and whether the file is read after it. */
  chunks: fc.array(fc.tuple(fc.integer({ min: 1, max: 30 }), fc.boolean())),
});

test('for any sequence of appends and truncations, each line is read complete, once and in order', () => {
  const path = join(createTestEnvironment().project, 'inbox');
  const property = fc.property(fc.array(generationArbitrary, { maxLength: 4 }), (generations) => {
    const [written, read]: string[][] = [[], []];
    let cursor = initialCursor;
    const readLines = () => {
      const batch = readNextLines(path, cursor);
      cursor = batch.cursor;
      read.push(
        ...batch.lines.flatMap(({ isTerminated, bytes }) => (isTerminated && bytes.length > 0 ? `${bytes}` : [])),
      );
    };
    for (const { lines, chunks } of generations) {
      writeFileSync(path, '');
      const texts = lines.map(([text], index) => `${written.length + index}${text}`);
      written.push(...texts);
      let rest = Buffer.from(texts.map((text, index) => text + lines[index][1]).join(''));
      for (const [length, shouldRead] of chunks) {
        appendFileSync(path, rest.subarray(0, length));
        rest = rest.subarray(length);
        if (shouldRead) readLines();
      }
      appendFileSync(path, rest);
      readLines();
    }
    expect(read).toEqual(written);
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});
