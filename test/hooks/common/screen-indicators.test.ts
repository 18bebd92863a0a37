import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findCli, type Screen } from '../../../hooks/index.ts';
import { loadRecordedScreen } from '../claude/recordings.ts';

/** Text by which some CLI shows that it is busy, has failed or has a dialog open. */
const indicators = [
  ...['esc to interrupt', 'esc interrupt', '(esc to cancel, 3s)', 'Working (1s • esc to interrupt)', '(30s)'],
  ...['✻ Thinking… (3s)', '⠧', 'Retrying', 'Interrupted', 'API Error: 429', "You've hit your usage limit"],
  ...['Do you want to proceed? 1. Yes', '● 1. Allow', 'enter to confirm', 'esc to cancel', 'Enter to select'],
  ...['clear your message to answer', 'Action Required', '[ . ] Action Required', 'Viewing sub-agent'],
  ...['Permission required', 'x        esc', 'Trust this folder?', 'Claude Code is suspended'],
];
const texts = fc.array(fc.constantFrom(...indicators), { minLength: 1, maxLength: 2 }).map((parts) => parts.join(' '));
const runOptions = { seed: 1, numRuns: 100, examples: indicators.map((text): [string] => [text]) };

/** Replaces the last occurrence of `pattern` in the screen's rows. */
function replaceLast(screen: Screen, pattern: RegExp | string, text: string): Screen {
  const index = screen.rows.findLastIndex((row) => row.replace(pattern, '') !== row);
  expect(index, `no row contains ${pattern}`).toBeGreaterThanOrEqual(0);
  return { ...screen, rows: screen.rows.with(index, screen.rows[index].replace(pattern, text)) };
}

describe.each([
  ['claude', 'empty-after-turn', /(?<=●(?:\S*) ).+/],
  ['codex', 'idle-after-steer', /reply \d+/],
  ['gemini', 'idle', /reply \d+/],
  ['opencode', 'idle', /reply \d+/],
  ['copilot', 'idle', /reply \d+/],
  ['pi', 'draft', /reply \d+/],
  ['codebuddy', 'draft', /reply \d+/],
])('%s', (name, replyScreenName, replyPattern) => {
  const cli = findCli(name);

  test("an indicator's text in a reply changes nothing", () => {
    const screen = loadRecordedScreen(cli, replyScreenName);
    const assertUnchanged = (text: string) =>
      expect(cli.parseScreen(replaceLast(screen, replyPattern, text))).toEqual(cli.parseScreen(screen));
    fc.assert(
      fc.property(texts, (text) => void assertUnchanged(text)),
      runOptions,
    );
  });

  test("an indicator's text in the conversation's title changes nothing", () => {
    const screen = loadRecordedScreen(cli, replyScreenName);
    const assertUnchanged = (text: string) =>
      expect(cli.parseScreen({ ...screen, title: `about ${text} | project` })).toEqual(cli.parseScreen(screen));
    fc.assert(
      fc.property(texts, (text) => void assertUnchanged(text)),
      runOptions,
    );
  });

  test("an indicator's text in a draft is only a draft", () => {
    const screen = loadRecordedScreen(cli, 'draft');
    const expected = cli.parseScreen(screen);
    const assertIsDraft = (text: string) =>
      expect(cli.parseScreen(replaceLast(screen, expected.draft, text))).toEqual({
        ...expected,
        draft: expect.stringMatching(/\S/),
      });
    fc.assert(
      fc.property(texts, (text) => void assertIsDraft(text)),
      runOptions,
    );
  });
});
