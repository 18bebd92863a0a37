import { describe, expect, test } from 'vitest';
import { createGenericCli } from '../../../hooks/generic/index.ts';
import { findCli } from '../../../hooks/index.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

const { parseScreen } = createGenericCli({ name: 'any', executable: 'any' });

/** Runs `command` in a tmux pane and types `keys` after `readyText` appears. Returns a screen-parsing function. */
async function openPane(command: string, readyText: string, keys = '') {
  const environment = createTestEnvironment();
  await environment.tmux('new-session', '-d', '-x', '80', '-y', '24', 'bash', '-c', command);
  const capture = async () => {
    const cursorQuery = ['display', '-p', '#{cursor_y} #{cursor_x} #{cursor_flag}'];
    const [cursorLine, ...rows] = (await environment.tmux(...cursorQuery, ';', 'capture-pane', '-peN'))
      .split('\n')
      .slice(0, -1);
    const [row, column, flag] = cursorLine.split(' ').map(Number);
    return { rows, width: 80, cursor: { row, column, isVisible: flag === 1 } };
  };
  const waitForScreenText = (text: string) =>
    waitUntil(async () => (await environment.tmux('capture-pane', '-p')).includes(text));
  await waitForScreenText(readyText);
  if (keys) await environment.tmux('send-keys', '-l', keys);
  await waitForScreenText(keys);
  return async () => parseScreen(await capture());
}

/** The program may still be drawing after `readyText` has appeared. */
const pollScreen = (read: () => unknown) => expect.poll(read, { timeout: 30_000 });

const buildShellCommand = (prompt: string) => `PS1='${prompt}' exec bash --norc`;
const buildDrawCommand = (text: string) => `printf '${text}'; read`;
const rule = '─'.repeat(40);

describe('an empty prompt is detected', () => {
  test.each([
    ['a blank line reader', 'cat', ''],
    ['a line reader after its output', 'echo ready; cat', 'ready'],
    ['a shell', buildShellCommand('me@host:~/src$ '), 'src$'],
    ['a shell in a virtual environment', buildShellCommand('(venv) me@host src % '), 'src %'],
    ['a shell after an answered question', `echo 'Go on? [y/N] y'; ${buildShellCommand('box# ')}`, 'box#'],
    ['a REPL', 'node -i', '\n>'],
    ['a box with a dim placeholder', buildDrawCommand(`${rule}\\n> \\e7\\e[2mAsk me\\e[0m\\n${rule}\\e8`), 'Ask me'],
    [
      'a box with a drawn caret',
      buildDrawCommand(`\\e[?25l1. a\\n2. b\\n${rule}\\n> \\e[7mA\\e[0;90msk\\e[0m\\n${rule}`),
      'sk\n─',
    ],
  ])('%s', async (_, command, readyText) => {
    await pollScreen(await openPane(command, readyText)).toEqual({ view: 'prompt', draft: '', isBusy: undefined });
  });
});

describe('a half-typed line is a draft', () => {
  test.each([
    ['in a line reader', 'cat', '', 'half a'],
    ['in a shell, ending like a prompt', buildShellCommand('box$ '), 'box$', 'echo a >'],
    ['in a REPL', 'node -i', '\n>', '1 +'],
  ])('%s', async (_, command, readyText, keys) => {
    await pollScreen(await openPane(command, readyText, keys)).toMatchObject({ view: 'prompt', draft: keys });
  });

  test('on the line above the caret in a box', async () => {
    const read = await openPane(buildDrawCommand(`${rule}\\nfirst\\n\\e7\\n${rule}\\e8`), 'first\n\n─');
    await pollScreen(read).toMatchObject({ view: 'prompt', draft: 'first' });
  });
});

describe('a dialog is detected', () => {
  test.each([
    ['a yes/no question', `read -p 'Delete all? [y/N] '`, 'Delete'],
    ['a yes/no question', `echo 'Delete all (yes/no)'; read`, 'Delete'],
    ['a yes/no question', buildDrawCommand(`Run this? (y/n)\\n${rule}\\n> \\e7\\n${rule}\\e8`), '>\n─'],
    ['a password prompt', `read -sp '[sudo] password for me: '`, 'password'],
    ['a request to press a key', `echo 'Press ENTER to go on'; read`, 'ENTER'],
    ['a list of choices', 'select x in keep drop; do :; done', '#?'],
    ['a list of choices', buildDrawCommand('1) keep\\n2) drop\\n> '), '>'],
    ['a list of choices', buildDrawCommand('\\e[?25l❯ 1. Yes\\n  2. No\\n'), 'No'],
    ['a question', 'touch f; rm -i f', 'remove'],
    ['a pager', 'seq 100 | more', 'More'],
  ])('%s: %s', async (name, command, readyText) => {
    await pollScreen(await openPane(command, readyText)).toEqual({ view: 'dialog', name });
  });
});

test('the blank line of an editor is not a prompt', async () => {
  await pollScreen(await openPane(buildDrawCommand('\\n~\\n~\\n"notes" [New]\\e[H'), 'notes')).toEqual({
    view: 'unknown',
  });
});

test('a spinner above the box means busy', async () => {
  const read = await openPane(buildDrawCommand(`Thinking (esc to cancel)\\n${rule}\\n> \\e7\\n${rule}\\e8`), '>\n─');
  await pollScreen(read).toEqual({ view: 'prompt', draft: '', isBusy: true });
});

test('without a cursor, only a prompt symbol on the last line is a prompt', () => {
  expect(parseScreen({ rows: ['>>> ', ''], width: 80 })).toMatchObject({ view: 'prompt', draft: '' });
  expect(parseScreen({ rows: ['output', ''], width: 80 })).toEqual({ view: 'unknown' });
});

test('an agent CLI that has drawn nothing yet is not ready', () => {
  const blank = { rows: ['', ''], width: 80, cursor: { row: 0, column: 0, isVisible: true } };
  expect(findCli('qwen').parseScreen(blank)).toEqual({ view: 'unknown' });
});
