import { expect, test } from 'vitest';
import { parseEnvFile } from '../../../src/core/launch/env-file.ts';

test.each([
  ['A=pa#ss', { A: 'pa#ss' }],
  ['A=#fff\nB= # unset', { A: '#fff', B: '' }],
  ['A=http://host/#part  # a comment', { A: 'http://host/#part' }],
  ['A=1\n\texport B=2\n  # OLD=3\n\n', { A: '1', B: '2' }],
  ['A = two words \r\nB=x=y\r\n', { A: 'two words', B: 'x=y' }],
  [`A="a # b" # comment\nB=' c '\nC=\`d\``, { A: 'a # b', B: ' c ', C: 'd' }],
  ['A="one\ntwo\\nthree"\nB=\'\\n\'', { A: 'one\ntwo\nthree', B: '\\n' }],
  ['A="say \\"hi\\""\nB=it\'s', { A: 'say "hi"', B: "it's" }],
  ['A=1\nA=2', { A: '2' }],
])('%j', (text, expected) => {
  expect(parseEnvFile(text, 'env')).toEqual(expected);
});

test.each(['A=1\n\nnot an assignment', 'A=1\n\nMY NAME=2'])('an invalid line is reported by its number: %j', (text) => {
  expect(() => parseEnvFile(text, '/state/env')).toThrow('line 3 of /state/env is not NAME=value');
});
