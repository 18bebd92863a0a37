import type { Batch } from '../driver.ts';
import { recoverIfGone } from '../errors.ts';
import { encodeInput, encodeKey } from '../keys.ts';
import { createToken } from '../launch.ts';
import { sanitizeRow } from '../text.ts';
import type { Input, Pane, Screen } from '../types.ts';
import { buildConditional, type Command, getServer, runTmux } from './client.ts';
import { buildOwnershipTest, guardByOwnership } from './pane-options.ts';

const inputBlockerFlags = '#{pane_dead}#{?pane_in_mode,1,0}#{pane_input_off}';
const inputBlockers = ['exited', 'copy-mode', 'input-off'] as const;
/** Printed by tmux in a dead pane. Removed so that it is not reported as the program's last output. */
const deadBanner = 'Pane is dead (';
const screenFields = `#{pane_width} #{pane_height} #{cursor_y} #{cursor_x} #{cursor_flag} ${inputBlockerFlags} #{pane_title}`;
/** True before tmux 3.7. From 3.7, `paste-buffer` escapes control bytes unless `-S` is given. */
const pastesVerbatimFormat = '#{m/r:^(next-)?3[.][0-6]([^0-9]|$),#{version}}';

export async function captureScreens(panes: Batch, scrollback: number): Promise<(Screen | undefined)[]> {
  // Random, so that screen content cannot spoof it.
  const delimiter = createToken();
  const commands = panes.map((pane, index) => {
    const buildCaptureCommands = (history: number): Command[] => [
      ['capture-pane', '-pe', '-t', pane.id, '-S', String(-history)],
    ];
    return guardByOwnership(pane, [
      ['display', '-p', '-t', pane.id, `${delimiter}${index} ${screenFields}`],
      // `deadBanner` scrolls the top row into the history, so capture one more row.
      buildConditional(pane.id, '#{pane_dead}', buildCaptureCommands(scrollback + 1), buildCaptureCommands(scrollback)),
    ]);
  });
  const output = await runTmux(getServer(panes[0]), commands);
  const screens = new Map(output.split(delimiter).slice(1).map(parseScreen));
  return panes.map((_, index) => screens.get(index));
}

/** The check and the write are atomic, because pasting into a dead pane crashes the tmux 3.3 server. */
export async function sendInput(pane: Pane, input: Input): Promise<boolean> {
  const acceptsInputFormat = `#{&&:${buildOwnershipTest(pane)},#{==:${inputBlockerFlags},000}}`;
  const printSent = ['display', '-p', '-t', pane.id, 'sent'];
  const buffer = `hcom-${createToken()}`;
  // Enter is also sent through a buffer. Loading one needs a live client, so a hung server cannot send it later.
  const commands =
    'key' in input && encodeKey(input.key) !== '\r'
      ? [buildConditional(pane.id, acceptsInputFormat, [['send-keys', '-t', pane.id, '--', input.key], printSent])]
      : [
          ['load-buffer', '-b', buffer, '-'],
          buildConditional(
            pane.id,
            acceptsInputFormat,
            [buildPasteCommand(pane, buffer, 'paste' in input), printSent],
            [['delete-buffer', '-b', buffer]],
          ),
        ];
  return (await runTmux(getServer(pane), commands, encodeInput(input)).catch(recoverIfGone(''))) === 'sent\n';
}

function buildPasteCommand({ id }: Pane, buffer: string, isBracketed: boolean): Command {
  const command = ['paste-buffer', isBracketed ? '-drp' : '-dr', '-b', buffer, '-t', id];
  return buildConditional(id, pastesVerbatimFormat, [command], [[...command, '-S']]);
}

function parseScreen(text: string): [number, Screen] {
  const [header = '', ...rows] = text.slice(0, -1).split('\n');
  const [index, width, height, row, column, isVisible, flags = '', ...title] = header.split(' ');
  const inputBlocker = inputBlockers[flags.indexOf('1')];
  const screen = {
    rows: rows.map((row) => (inputBlocker === 'exited' && row.includes(deadBanner) ? '' : sanitizeRow(row))),
    width: Number(width),
    height: Number(height),
    cursor: { row: rows.length - Number(height) + Number(row), column: Number(column), isVisible: isVisible === '1' },
    title: title.join(' '),
    ...(inputBlocker && { inputBlocker }),
  };
  return [Number(index), screen];
}
