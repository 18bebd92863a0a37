import { expect, test } from 'vitest';
import { matchesPathPattern } from '../../src/features/claims/path-pattern.ts';

const matchesGlob = (glob: string, path: string) => matchesPathPattern({ base: '/project', glob }, `/project/${path}`);

test('a glob matches paths of up to 100 segments, and names of up to 255 characters', () => {
  expect([99, 100].map((depth) => matchesGlob('**/*.ts', `${'a/'.repeat(depth)}b.ts`))).toEqual([true, false]);
  expect([252, 253].map((length) => matchesGlob('*.ts', `${'a'.repeat(length)}.ts`))).toEqual([true, false]);
});

test('matching four wildcards terminates on the longest path that nearly matches', () => {
  expect(matchesGlob('*a*a*a*[c]', 'a'.repeat(4000))).toBe(false);
  expect(matchesGlob('**/a/**/a/**/a/**/[c]', `${'a/'.repeat(2000)}b`)).toBe(false);
});
