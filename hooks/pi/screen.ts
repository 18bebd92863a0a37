import type { ParsedScreen, Screen } from '../agent-cli.ts';
import { parseDialog } from '../common/dialogs.ts';
import { findPromptBox } from '../common/prompt-box.ts';
import { joinWrappedRows, parseStyledRows } from '../common/styled-rows.ts';

/** The editor is the text between two horizontal rules. A menu replaces it, and starts with a blank row. */
export function parseScreen({ rows: capturedRows, cursor }: Screen): ParsedScreen {
  const rows = parseStyledRows(capturedRows);
  const box = findPromptBox(rows, cursor);
  if (!box) return parseDialog(rows);
  const { inside, upperRule } = box;
  const hasCaret = inside.some((row) => row.cells.some((cell) => cell.isInverse));
  const isMenu = inside[0]?.text === '' && /Enter to select|\besc(ape)?\b.{0,80} cancel/i.test(joinWrappedRows(inside));
  if (!hasCaret || isMenu) return parseDialog(inside);
  const spaces = ' '.repeat(inside[0]?.cells.findIndex((cell) => cell.isInverse) === 0 ? 0 : 1);
  const draft = inside.map((row) => row.text).join('\n') || spaces;
  return { view: 'prompt', draft, isBusy: /[\u2800-\u28ff]/.test(upperRule) };
}
