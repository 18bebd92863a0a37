import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createSpan, fitLine, splitGraphemes, wrapLine } from '../../../src/app/dashboard/display/line.ts';
import { parseStyledRows } from '../../../src/app/dashboard/display/styled-rows.ts';

const propertyOptions = { seed: 4, numRuns: 200 };
const fragments = fc.constantFrom('a', 'word ', ' ', '日', '🎉', '👨‍👩‍👧', 'e\u0301', '한', '▶', '\t');
const texts = fc.array(fragments, { maxLength: 40 }).map((parts) => parts.join(''));
const getText = (line) => line.map(({ text }) => text).join('');

test('fitLine returns exactly the requested width', () => {
  const predicate = (text: string, width: number) => stringWidth(getText(fitLine([createSpan(text)], width))) === width;
  fc.assert(fc.property(texts, fc.nat(50), predicate), propertyOptions);
});

test('wrapLine preserves all text and never exceeds the width', () => {
  const check = (text: string, width: number) => {
    const rows = wrapLine([createSpan(text)], width).map(getText);
    expect(rows.join('')).toBe(text.replaceAll('\t', ' '));
    expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(width);
  };
  fc.assert(fc.property(texts, fc.integer({ min: 2, max: 50 }), check), propertyOptions);
});

test('splitGraphemes matches Intl.Segmenter across chunk boundaries', () => {
  const check = (parts: string[]) => {
    const text = parts.join('');
    expect([...splitGraphemes(text)]).toEqual(Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment));
  };
  fc.assert(
    fc.property(fc.array(fc.oneof(fragments, fc.constant('🇯🇵')), { minLength: 200, maxLength: 220 }), check),
    propertyOptions,
  );
});

test('the single-code-point fast path excludes every combining character', () => {
  const segmenter = new Intl.Segmenter();
  const texts = Array.from({ length: 0xd800 }, (_, code) => `a${String.fromCharCode(code).repeat(2)}a`);
  expect(texts.filter((text) => [...splitGraphemes(text)].length !== [...segmenter.segment(text)].length)).toEqual([]);
});

test('wrapLine segments a long text without spaces a bounded number of times, not once per row', () => {
  const segment = vi.spyOn(Intl.Segmenter.prototype, 'segment');
  onTestFinished(() => segment.mockRestore());
  expect(wrapLine([createSpan('日本語🎉文'.repeat(2000))], 200)).toHaveLength(100);
  expect(segment.mock.calls.flat().join('').length).toBeLessThan(5 * 12_000);
});

test('createSpan removes control characters', () => {
  const predicate = (text: string) => !/[\p{Cc}\p{Bidi_Control}]/u.test(createSpan(`\x1b${text}\x9b\u202e`).text);
  fc.assert(fc.property(fc.string({ unit: 'binary' }), predicate), propertyOptions);
});

test('parseStyledRows carries styles across rows and keeps only supported attributes and colours', () => {
  const lines = parseStyledRows(['\x1b[1;5;38:2:1:2:3ma', 'b\x1b[22;48;5;7mc\x1b[md']);
  expect(lines.flat().map(({ text, style }) => [text, style.attributes, style.colour])).toEqual([
    ['a', '1', '38;2;1;2;3'],
    ['b', '1', '38;2;1;2;3'],
    ['c', '', '38;2;1;2;3;48;5;7'],
    ['d', '', ''],
  ]);
});
