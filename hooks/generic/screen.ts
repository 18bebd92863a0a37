import type { ParsedScreen, Screen } from '../agent-cli.ts';
import { isFaint, joinCells } from '../common/cells.ts';
import { type Cell, parseStyledRows } from '../common/styled-rows.ts';
import { findDialog, findQuestion } from './dialogs.ts';

interface Caret {
  readonly row: number;
  readonly column: number;
}

/** `$`, `>>>`, `sqlite>`, `(venv) me@host:~$`, `[me@host src]#`, `me@host src %`, `In [1]:`, `(Pdb)`. */
const promptPattern =
  /^(?:\(\S+\) )?(?:(?:\[[^\]]*\]|\S+@\S+ \S+ ?|[^\s<.]\S*)?[$#%>❯›»→λ]|In \[\d+\]:|\((?:[Pgl]db|lldb)\))(?: |$)/;
const barePrompt = /^[>❯›»→]\s*$/;
const frameCharacters = /[\u2500-\u259f]/g;
const boxEdge = /[─━═▀▄]{10}/;
const busyPattern = /\b(esc|ctrl\+c) to (interrupt|cancel|stop)\b/i;
/** How many rows above an input box may belong to a dialog or a spinner. */
const lookbackRowCount = 10;

/** Parses the screen of an arbitrary program. An ambiguous screen is never reported as an empty prompt. */
export function parseScreen(screen: Screen, hasPromptUi = false): ParsedScreen {
  const rows = parseStyledRows(screen.rows).map((row) => row.cells);
  const lines = rows.map(stripFrame);
  const caret = findCaret(screen, rows, lines);
  if (!caret) return toDialogScreen(findDialog(lines)) ?? { view: 'unknown' };

  const line = stripFrame(stripPlaceholder(rows[caret.row] ?? [], caret));
  const [sigil = ''] = promptPattern.exec(line) ?? [];
  const above = lines.slice(Math.max(0, caret.row - lookbackRowCount), caret.row);
  const below = lines.slice(caret.row + 1);
  const draft = line.slice(sigil.length).trim();
  const isBusy = [...above.slice(-5), ...below].some((text) => busyPattern.test(text)) || undefined;
  const promptScreen: ParsedScreen = { view: 'prompt', draft, isBusy };

  if (draft) return toDialogScreen(sigil ? undefined : findQuestion([...above, line])) ?? promptScreen;
  if (rows.slice(caret.row + 1, caret.row + 4).some((cells) => boxEdge.test(joinCells(cells)))) {
    // In an input box, the line above a caret with no prompt symbol is the start of a draft.
    const rest = [sigil ? '' : above.at(-1), below[0]].filter(Boolean).join('\n');
    return toDialogScreen(findDialog([...above, ...below])) ?? { ...promptScreen, draft: rest };
  }
  if (sigil && !barePrompt.test(sigil)) return toDialogScreen(findDialog([line, ...below])) ?? promptScreen;
  // Only the surrounding lines distinguish an editor's blank line from that of a program reading stdin.
  if (!sigil && (hasPromptUi || caret.column > 0 || below.some(Boolean))) return { view: 'unknown' };
  return toDialogScreen(findQuestion(above) ?? findDialog(below)) ?? promptScreen;
}

/**
 * Returns the terminal cursor, else a single inverse cell drawn as a caret, else the end of a prompt on the last line.
 */
function findCaret(
  { cursor }: Screen,
  rows: readonly (readonly Cell[])[],
  lines: readonly string[],
): Caret | undefined {
  if (cursor?.isVisible) return cursor;
  const row = rows.findLastIndex((cells) => cells.filter((cell) => cell.isInverse).length === 1);
  const column = rows[row]?.findIndex((cell) => cell.isInverse);
  if (column !== undefined) return { row, column };
  const last = lines.findLastIndex(Boolean);
  return !cursor && promptPattern.test(lines[last] ?? '') ? { row: last, column: Infinity } : undefined;
}

/** Faint text from the caret on is a placeholder or suggestion. A drawn caret may cover its first character. */
function stripPlaceholder(cells: readonly Cell[], caret: Caret): readonly Cell[] {
  const rest = cells.slice(caret.column).filter((cell) => stripFrame([cell]));
  const isPlaceholder = rest.some(isFaint) && rest.every((cell) => isFaint(cell) || cell.isInverse);
  return isPlaceholder ? cells.slice(0, caret.column) : cells;
}

function stripFrame(cells: readonly Cell[]): string {
  return joinCells(cells).replace(frameCharacters, ' ').replaceAll('\u00a0', ' ').trim();
}

function toDialogScreen(name: string | undefined): ParsedScreen | undefined {
  return name ? { view: 'dialog', name } : undefined;
}
