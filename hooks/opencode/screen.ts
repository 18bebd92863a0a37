import type { ParsedScreen, Screen } from '../agent-cli.ts';
import { joinCells } from '../common/cells.ts';
import type { DialogPatterns } from '../common/dialogs.ts';
import { commonDialogPatterns, parseDialog } from '../common/dialogs.ts';
import { joinWrappedRows, parseStyledRows } from '../common/styled-rows.ts';

const dialogPatterns: DialogPatterns = [
  [/Permission required/, 'a permission dialog'],
  [/esc dismiss/, 'a question'],
  ...commonDialogPatterns,
];

/**
 * The prompt has a left border, and contains a blank row, the text, a blank row, the agent name and a bottom border.
 */
export function parseScreen({ rows: capturedRows, cursor }: Screen): ParsedScreen {
  const rows = parseStyledRows(capturedRows);
  const bottom = rows.findLastIndex((row) => row.text.includes('╹▀'));
  if (bottom < 0) return parseDialog(rows.slice(-15), dialogPatterns);

  const edge = rows[bottom]?.text ?? '';
  const [left, right] = [edge.indexOf('╹'), edge.lastIndexOf('▀')];
  const top = rows.slice(0, bottom).findLastIndex((row) => row.cells[left]?.character !== '┃') + 1;
  const lines = rows.slice(top, bottom).map((row) => joinCells(row.cells.slice(left + 3, right)).trimEnd());
  const hasFocus = !cursor || (cursor.isVisible && cursor.row > top && cursor.row < bottom - 2);
  // Menus are overlays, so the prompt remains visible. With the cursor in the prompt, that text is a reply or a draft.
  if (!(cursor && hasFocus) && rows.some((row) => / {8}esc( {4}|$)/.test(row.text)))
    return { view: 'dialog', name: 'a menu' };
  if (lines.length < 4 || !hasFocus) return { view: 'unknown' };

  const typed = lines.slice(1, -2).join('\n');
  const spaces = ' '.repeat(Math.max((cursor?.column ?? 0) - left - 3, 0));
  const text = /^Ask anything(…|\.\.\.)/.test(typed) && !spaces ? '' : typed || spaces;
  const draft = lines.at(-1)?.startsWith('Shell') ? `!${text}` : text;
  return { view: 'prompt', draft, isBusy: /esc (again to )?interrupt/.test(joinWrappedRows(rows.slice(bottom + 1))) };
}
