import type { ParsedScreen, Screen } from '../agent-cli.ts';
import { joinCells } from '../common/cells.ts';
import type { DialogPatterns } from '../common/dialogs.ts';
import { findDialogName } from '../common/dialogs.ts';
import { isHorizontalRule, joinWrappedRows, parseStyledRows, type StyledRow } from '../common/styled-rows.ts';

const dialogPatterns: DialogPatterns = [
  ['Trust this folder?', 'the folder trust dialog'],
  ['Do you trust the contents', 'the folder trust dialog'],
  [/Hooks need review/, 'the hook review dialog'],
  [/Would you like to (run|make|grant)|Yes, proceed/, 'an approval dialog'],
  [/Sign in with ChatGPT/, 'the sign-in screen'],
  [/Update available/, 'the update offer'],
];
export const usageLimitPattern =
  /hit your usage limit|Usage limit reached|Quota exceeded|out of credits|429 Too Many Requests/i;

const hasArrow = (row: StyledRow): boolean => /^[›»!]( |$)/.test(row.text);

export function parseScreen({ rows: capturedRows, cursor, title = '' }: Screen): ParsedScreen {
  const rows = parseStyledRows(capturedRows);
  const first = rows.findLastIndex(hasArrow);
  const arrow = rows[first]?.cells[0];
  // Earlier prompts (dim) and menus (inverse) use the same arrow as the active prompt.
  const isMenu =
    arrow?.isInverse ||
    /\b(enter|esc) (to )?(confirm|select|cancel|back|continue|submit)/.test(joinWrappedRows(rows.slice(-3)));
  if (isMenu || /^\[.*\] Action Required/.test(title)) return { view: 'dialog', name: getMenuName(rows) };
  // With a side chat or a subagent view open, typed text may not reach the agent.
  const isOtherView =
    /Viewing\s*sub-agent/.test(getDimText(rows[first])) || rows.every((row) => row.text.includes('│'));
  if (!arrow || arrow.isDim || isOtherView) return { view: 'unknown' };

  const box = rows.slice(first, findBoxEnd(rows, first));
  if (cursor && !(cursor.isVisible && cursor.row >= first && cursor.row < first + box.length))
    return { view: 'unknown' };
  // During start-up, Codex shows a prompt with a minimal footer, which the trust dialog may still replace.
  const footer = rows.slice(first + box.length).filter((row) => !isHorizontalRule(row));
  if (joinWrappedRows(footer).trim() === '? for shortcuts') return { view: 'unknown' };
  const above = rows.slice(0, first);
  const turnRows = above.slice(above.findLastIndex(hasArrow) + 1);
  const isBusy = /^[\u2800-\u28ff]/.test(title) || isSpinnerRow(turnRows.findLast((row) => /^[•◦■]/.test(row.text)));
  const failure = isBusy ? undefined : findFailure(turnRows);
  const isNewConversation = turnRows.some((row) => /^\s*(│ )?>_ OpenAI Codex \(v/.test(row.text));
  return {
    view: 'prompt',
    draft: parseDraft(box),
    isBusy,
    ...(failure && { failure }),
    ...(isNewConversation && { isNewConversation }),
  };
}

/** The spinner's elapsed time is dim. The same text in a reply is not. */
function isSpinnerRow(row: StyledRow | undefined): boolean {
  return /^[•◦] /.test(row?.text ?? '') && /\((\d+[hm] )*\d+s( •|…|\))/.test(getDimText(row));
}

function getDimText(row: StyledRow | undefined): string {
  return joinCells(row?.cells.filter((cell) => cell.isDim) ?? []);
}

function getMenuName(rows: readonly StyledRow[]): string {
  const lastPrompt = rows.findLastIndex((row) => hasArrow(row) && row.cells[0]?.isDim);
  return findDialogName(rows.slice(lastPrompt + 1), dialogPatterns) ?? 'a menu';
}

/** The prompt ends at a horizontal rule or, in the shaded style, at the blank row above the footer. */
function findBoxEnd(rows: readonly StyledRow[], first: number): number {
  const rule = rows.findIndex((row, index) => index > first && isHorizontalRule(row));
  if (rule >= 0) return rule;
  const lastText = rows.findLastIndex((row) => row.text !== '');
  return Math.max(
    first + 1,
    rows.findLastIndex((row, index) => index < lastText && row.text === ''),
  );
}

/** An empty prompt always shows a dim placeholder, so a prompt with no visible text contains whitespace. */
function parseDraft(box: readonly StyledRow[]): string {
  const typed = box.map((row) => row.text.slice(2)).join('\n');
  if (box[0]?.text.startsWith('!')) return `!${typed}`;
  const nonBlankCells = box.flatMap((row) => row.cells.slice(2)).filter((cell) => cell.character.trim());
  return nonBlankCells.length > 0 && nonBlankCells.every((cell) => cell.isDim) ? '' : typed || ' ';
}

/** Codex fires no hook for a failed turn. It prints `■`, which also marks an interrupt or a rejected slash command. */
function findFailure(turnRows: readonly StyledRow[]): 'usage-limit' | 'api-error' | undefined {
  const start = turnRows.findLastIndex((row) => /^[•■]/.test(row.text));
  const error = start < 0 ? '' : joinWrappedRows(turnRows.slice(start, start + 4));
  if (!/^■ (?!Conversation interrupted|'\/)/.test(error)) return undefined;
  return usageLimitPattern.test(error) ? 'usage-limit' : 'api-error';
}
