import type { ParsedScreen, Screen } from '../agent-cli.ts';
import type { DialogPatterns } from '../common/dialogs.ts';
import { parseDialog } from '../common/dialogs.ts';
import { isHorizontalRule, joinWrappedRows, parseStyledRows, type StyledRow } from '../common/styled-rows.ts';

const dialogPatterns: DialogPatterns = [
  ['Trust this folder?', 'the folder trust dialog'],
  ['I trust this folder', 'the folder trust dialog'],
  [/use this API key\?/, 'the API key dialog'],
  [/Held message from another session/, 'a held message from another session'],
  [/^(?=.*Do you want to ).*\b1\. Yes|clear your message to answer/, 'a permission dialog'],
  [/Bypass Permissions mode/i, 'the bypass permissions warning'],
  [/\bAsk · |Type something/, 'a question'],
  [/Select login method|Choose the text style/, 'the first-run setup'],
  [/Claude Code (is|has been) suspended/, 'a suspension by Ctrl-Z, which SIGCONT ends'],
  [/Stop and wait for limit/, 'the usage limit menu'],
  [/\b(esc to (cancel|decline|go back|close|exit|skip)|enter to (confirm|select|continue))/i, 'a dialog'],
];
const usageLimitPattern =
  /\(429\)|You've (hit|reached) your .*limit|usage limit reached|Credit balance is too low|out of .*usage/i;

export function parseScreen(screen: Screen): ParsedScreen {
  const rows = parseStyledRows(screen.rows);
  // Earlier prompts and menus use the same arrow, but only the active prompt has a no-break space after it.
  const first = rows.findLastIndex(
    (row, index) => /^[❯!](\u00a0|$)/.test(row.text) && isHorizontalRule(rows[index - 1]),
  );
  const end = rows.findIndex((row, index) => index > first && isHorizontalRule(row));
  if (first < 0 || end < 0) return parseLastDialog(rows);

  const [above, box, footer] = [rows.slice(0, first - 1), rows.slice(first, end), rows.slice(end + 1)];
  // Typing during a dialog opens the prompt below it, and an extra Enter would then answer the dialog.
  // Its hint is indented, and unlike a reply is not followed by the turn's summary.
  const trailingRows = above.slice(above.findLastIndex((row) => /^\S/.test(row.text)) + 1);
  if (/clear your message to answer/.test(joinWrappedRows(trailingRows.slice(-5))))
    return { view: 'dialog', name: 'a permission dialog' };
  if (footer.some(isHorizontalRule)) return parseLastDialog(footer);
  const isOnSubagents = footer.some((row) => /^❯|^\s*◯ main\b/.test(row.text));
  const { cursor } = screen;
  if (isOnSubagents || (cursor && (cursor.row < first || cursor.row >= end))) return { view: 'unknown' };

  const draft = parseDraft(box, cursor?.column);
  const turnRows = above.slice(above.findLastIndex((row) => row.text.startsWith('❯ ')) + 1);
  const isBusy = detectBusyState(turnRows, joinWrappedRows(footer), draft === '' && screen.width >= 80);
  const failure = isBusy ? undefined : findFailure(turnRows);
  return { view: 'prompt', draft, isBusy, ...(failure && { failure }) };
}

/** A dialog starts at a horizontal rule. In a named session it also ends with one. */
function parseLastDialog(rows: readonly StyledRow[]): ParsedScreen {
  const nonEmptyRows = rows.filter((row) => row.text !== '');
  return parseDialog(nonEmptyRows.slice(nonEmptyRows.slice(0, -1).findLastIndex(isHorizontalRule) + 1), dialogPatterns);
}

function parseDraft(box: readonly StyledRow[], cursorColumn = 2): string {
  const typed = box.map((row) => row.text.slice(2)).join('\n');
  const [{ text, cells }] = box as [StyledRow];
  if (text.startsWith('!')) return `!${typed}`;
  const [caret, ...rest] = cells.slice(2);
  // A placeholder is dim, except for its first character when the caret is drawn on it.
  const nonBlankCells = [...rest, ...box.slice(1).flatMap((row) => row.cells)].filter((cell) => cell.character.trim());
  const isPlaceholder =
    (caret?.isInverse || caret?.isDim) && nonBlankCells.length > 0 && nonBlankCells.every((cell) => cell.isDim);
  if (isPlaceholder && cursorColumn === 2) return '';
  const spacesBeforeCaret = Math.max(cursorColumn - 2, rest.findIndex((cell) => cell.isInverse) + 1);
  return typed || ' '.repeat(spacesBeforeCaret);
}

function detectBusyState(
  turnRows: readonly StyledRow[],
  footer: string,
  canFooterShowHint: boolean,
): boolean | undefined {
  const latest = turnRows.findLast((row) => /^\S/.test(row.text))?.text ?? '';
  if (/esc to interrupt/.test(footer) || /^[·✢✳✶✻✽*] (\S.*…|.*Retrying)/.test(latest)) return true;
  const hasEnded = !latest.startsWith('●') || /Interrupted/.test(joinWrappedRows(turnRows.slice(-4)));
  return hasEnded || canFooterShowHint || /\? for shortcuts/.test(footer) ? false : undefined;
}

/** Ignores an error that a model reply follows. */
function findFailure(turnRows: readonly StyledRow[]): 'usage-limit' | 'api-error' | undefined {
  const rowsSinceReply = turnRows.slice(turnRows.findLastIndex((row) => row.text.startsWith('●')) + 1);
  const start = rowsSinceReply.findLastIndex((row) => /^∷ (API Error|You|Credit|.*usage limit)/.test(row.text));
  if (start < 0) return undefined;
  const error = joinWrappedRows(rowsSinceReply.slice(start, start + 4));
  if (usageLimitPattern.test(error)) return 'usage-limit';
  return error.includes('API Error') ? 'api-error' : undefined;
}
