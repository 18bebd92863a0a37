import type { ParsedScreen, Screen } from '../agent-cli.ts';
import { parseDialog } from '../common/dialogs.ts';
import { findPromptBox, parsePromptDraft } from '../common/prompt-box.ts';
import { parseStyledRows } from '../common/styled-rows.ts';

export function parseScreen({ rows: capturedRows, cursor }: Screen): ParsedScreen {
  const rows = parseStyledRows(capturedRows);
  const box = findPromptBox(rows, cursor);
  const promptSymbol = /^[>!#](?=\s|$)/.exec(box?.inside[0]?.text ?? '')?.[0];
  if (!box || !promptSymbol) return parseDialog(rows);
  const turnRows = box.above.slice(box.above.findLastIndex((row) => row.text.startsWith('> ')) + 1);
  const isBusy = turnRows.some((row) => /^[^\s●>] \S.*… \(\d+[hms]/.test(row.text));
  // A suggestion's colour depends on the theme, so detect it by the `↵ send` hint.
  const isSuggestion = box.inside.some((row) => row.text.endsWith(' ↵ send')) && (cursor?.column ?? 2) === 2;
  const typed = isSuggestion ? '' : parsePromptDraft(box.inside, 2, cursor);
  return { view: 'prompt', draft: promptSymbol === '>' ? typed : promptSymbol + typed, isBusy };
}
