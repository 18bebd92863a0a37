import { expect, test } from 'vitest';
import { normalizeApprovedCommand } from '../../../hooks/common/approved-call.ts';

const approved = ['send', 'list', 'events sub'];

test.each([
  ['hcom list', 'hcom list'],
  [`hcom send @luna -- "a; b && c"`, `hcom send @luna -- 'a; b && c'`],
  ['hcom events sub --idle luna && hcom list', 'hcom events sub --idle luna&&hcom list'],
  [`hcom send @luna <<'END'\n$(date)\nEND`, `hcom send @luna -- '$(date)'`],
])('%j is approved, and normalization is idempotent', (line, expected) => {
  expect(normalizeApprovedCommand(line, approved)).toBe(expected);
  expect(normalizeApprovedCommand(expected, approved)).toBe(expected);
});

test.each([
  'hcom kill all',
  'hcom sendx',
  'hcom events',
  'hcom list; hcom kill all',
  `hcom send -- "it's"; hcom kill 'all'`,
  'hcom list && touch a',
  'hcom list > a',
  'hcom list | sh',
  'hcom send -- "$(id)"',
  'HCOM_DIR=. hcom list',
  '',
])('%j is not pre-approved', (line) => {
  expect(normalizeApprovedCommand(line, approved)).toBeUndefined();
});
