import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findCli } from '../../hooks/index.ts';
import { sendPaneInput } from '../../terminals/index.ts';
import { getFixturePath, loadRecordedScreen } from '../hooks/claude/recordings.ts';
import { createShellProgram, openTestPanes, startTerminalFixture, waitForPaneText } from './harness/index.ts';
import { KittyFixture } from './harness/kitty.ts';

/** Builds the escape sequences that draw a recorded screen below a `heading` row. */
function buildDrawSequence(heading, { rows, cursor }) {
  const cursorSequence = `\x1b[${cursor.row + 2};${cursor.column + 1}H\x1b[?25${cursor.isVisible ? 'h' : 'l'}`;
  return `\x1b[m\x1b[2J\x1b[2H${rows.join('\r\n')}\x1b[m${cursorSequence}\x1b7\x1b[H${heading}\x1b8`;
}

/** Reduces a parsed screen to whether input may be sent. */
function classifyScreen({ view, draft }) {
  return view === 'prompt' && draft === '' ? 'empty prompt' : 'input blocked';
}

// kitty resets styles on each row and encodes colours differently from tmux.
test.each(['claude', 'codex'])("%s's recorded screens are classified the same in kitty as in tmux", async (cliName) => {
  const cli = findCli(cliName);
  const kitty = await startTerminalFixture(new KittyFixture());
  const echo = createShellProgram(kitty.environment, 'stty raw -echo; echo echoing; exec cat');
  const [{ pane }] = await openTestPanes(kitty.terminalContext, [echo], 'kitty-tab');
  await waitForPaneText(pane, 'echoing');

  const [expected, actual] = [{}, {}];
  for (const name of Object.keys(JSON.parse(readFileSync(getFixturePath(cli, 'screens/index.json'), 'utf8')))) {
    const recorded = loadRecordedScreen(cli, name);
    await sendPaneInput(pane, { raw: buildDrawSequence(`[${name}]`, recorded) });
    expected[name] = classifyScreen(cli.parseScreen(recorded));
    actual[name] = classifyScreen(cli.parseScreen(await waitForPaneText(pane, `[${name}]`)));
  }
  expect(new Set(Object.values(expected)).size).toBe(2);
  expect(actual).toEqual(expected);
});
