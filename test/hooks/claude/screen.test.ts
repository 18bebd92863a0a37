import { expect, test } from 'vitest';
import { claude } from '../../../hooks/claude/claude.ts';
import { busyScreen, dialogScreen, idleScreen, loadRecordedScreen, testScreens, unknownScreen } from './recordings.ts';

testScreens(claude, {
  'api-error': idleScreen('', 'api-error'),
  'api-key-dialog': dialogScreen('the API key dialog'),
  'api-overloaded-placeholder': idleScreen('', 'api-error'),
  'ask-user-question': dialogScreen('a question'),
  'auto-mode-offer': dialogScreen('a dialog'),
  'blocked-after-limit': idleScreen('<hcom>', 'usage-limit'),
  'busy-draft': busyScreen('x'),
  'busy-streaming': busyScreen(),
  'busy-tool': busyScreen(),
  'config-dialog': dialogScreen('a dialog'),
  draft: idleScreen('half typed draft'),
  'draft-blank': idleScreen(' '),
  'draft-cursor-home': idleScreen('half typed draft'),
  'draft-first-line-blank': idleScreen('\ntext on line two'),
  'draft-multiline': idleScreen('half typed draft\nsecond line'),
  'empty-after-turn': idleScreen(),
  'empty-auto-mode': idleScreen(),
  'empty-fresh': idleScreen(),
  'empty-placeholder': idleScreen(),
  'empty-suggestion': idleScreen(),
  'footer-focus': unknownScreen,
  'held-peer-message': dialogScreen('a held message from another session'),
  'history-search': dialogScreen('a dialog'),
  'http-hook-down': idleScreen(),
  'idle-background-subagent': idleScreen(),
  'inline-renderer-empty': idleScreen(),
  interrupted: idleScreen(),
  'interrupted-early': idleScreen('go @@wait 8000'),
  'monitor-running': idleScreen(),
  named: idleScreen(),
  'named-permission': dialogScreen('a permission dialog'),
  'narrow-busy': busyScreen(),
  'narrow-bypass-busy': busyScreen(),
  'narrow-draft': idleScreen('a draft that is long enough to wrap\nin a narrow pane'),
  'narrow-empty': idleScreen(),
  'narrow-permission': dialogScreen('a permission dialog'),
  'permission-dialog': dialogScreen('a permission dialog'),
  'permission-dialog-with-draft': dialogScreen('a permission dialog'),
  'permission-write': dialogScreen('a permission dialog'),
  'rate-limit': idleScreen('', 'usage-limit'),
  'refused-wake': idleScreen(),
  'rewake-draft-kept': idleScreen('my half typed draft'),
  'shell-mode': idleScreen('!'),
  'slash-menu': idleScreen('/'),
  'socket-draft-kept': idleScreen('draft here'),
  'subagent-selected': unknownScreen,
  'subagent-view': unknownScreen,
  'transcript-view': unknownScreen,
  'trust-dialog': dialogScreen('the folder trust dialog'),
  'vim-normal': idleScreen(),
});

function parseEditedScreen(name: string, from: string, to: string) {
  const screen = loadRecordedScreen(claude, name);
  expect(screen.rows.join('\n')).toContain(from);
  return claude.parseScreen({ ...screen, rows: screen.rows.map((row) => row.replace(from, to)) });
}

test('a single character under the caret is a draft, not a placeholder', () => {
  expect(parseEditedScreen('draft-cursor-home', 'alf typed draft', '')).toEqual(idleScreen('h'));
});

test('a reply that quotes dialog or usage limit text is parsed as idle', () => {
  const reply = "Do you want to proceed? 1. Yes · esc to cancel. You've hit your usage limit";
  expect(parseEditedScreen('empty-suggestion', '\x1b[39m a', ` ${reply}`)).toEqual(idleScreen());
});

test("an earlier turn's usage limit error is ignored", () => {
  expect(parseEditedScreen('api-overloaded-placeholder', '\x1b[38;5;248m✻', '∷ API Error: (429)')).toEqual(
    idleScreen('', 'api-error'),
  );
  expect(parseEditedScreen('empty-suggestion', '\x1b[48;5;236m❯ \x1b[38;5;231mhi', '∷ API Error: (429)')).toEqual(
    idleScreen(),
  );
});

test('a suspended Claude Code needs the user', () => {
  const rows = ['Claude Code is suspended. Run `fg` to bring it back · ctrl+_ to undo typing', '', ''];
  expect(claude.parseScreen({ rows, width: 80 })).toEqual(dialogScreen(expect.stringContaining('suspension')));
});
