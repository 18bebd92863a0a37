import fc from 'fast-check';
import { type FuzzTarget, runTarget } from './target.ts';

const commonWords = [...' \t\n\r\0\\"\'`$;&|<>()[]{}@#:,.=-/*?%1aé😀\ud800\ufeff\x1b'];
const edgeCaseValues = [null, true, 0, -1, 1e308, '', 'x', '__proto__', [], [null], [[]], {}, { type: null }];

export function listWords(target: FuzzTarget) {
  return [...(target.words ?? []), ...commonWords];
}

/** Rejects with the smallest mutated sample on which `target.parse` throws an unexpected error or times out. */
export function checkMutations(target: FuzzTarget, parameters: fc.Parameters<[string]>) {
  const edit = fc.oneof(createSpliceArbitrary(target), createFieldSwapArbitrary());
  const mutated = fc
    .tuple(fc.constantFrom(...target.samples), fc.array(edit, { maxLength: 5 }))
    .map(([sample, edits]) => edits.reduce((text, apply) => apply(text), sample));
  return fc.assert(
    fc.asyncProperty(mutated, (text) => runTarget(target, text)),
    parameters,
  );
}

/** Replaces a substring with a word, random characters or nothing. */
function createSpliceArbitrary(target: FuzzTarget) {
  const insertion = fc.oneof(fc.constantFrom('', ...listWords(target)), fc.string({ unit: 'binary', maxLength: 4 }));
  const length = fc.constantFrom(0, 1, 5, 50, Infinity);
  return fc.tuple(fc.nat(), length, insertion).map(([position, deleteCount, word]) => (text: string) => {
    const index = position % (text.length + 1);
    return text.slice(0, index) + word + text.slice(index + deleteCount);
  });
}

/** Replaces one field of a JSON line with one of `edgeCaseValues`, keeping the line valid JSON. */
function createFieldSwapArbitrary() {
  return fc
    .tuple(fc.nat(), fc.nat(), fc.constantFrom(...edgeCaseValues))
    .map(([row, field, replacement]) => (text: string) => {
      const lines = text.split('\n');
      const index = row % lines.length;
      try {
        let count = 0;
        JSON.parse(lines[index], () => count++);
        let remaining = field % count;
        return lines
          .with(index, JSON.stringify(JSON.parse(lines[index], (_, value) => (remaining-- ? value : replacement))))
          .join('\n');
      } catch {
        return text;
      }
    });
}
