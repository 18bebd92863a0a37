import type { ParsedScreen, Screen } from '../agent-cli.ts';
import type { DialogPatterns } from '../common/dialogs.ts';
import { commonDialogPatterns, parseDialog } from '../common/dialogs.ts';
import { isUsageLimit } from '../common/failures.ts';
import { joinWrappedRows, parseStyledRows, type StyledRow } from '../common/styled-rows.ts';

const dialogPatterns: DialogPatterns = [
  [/Usage limit reached|high demand/i, 'the usage limit menu'],
  [/How would you like to authenticate|Enter Gemini API Key/, 'the sign-in dialog'],
  ...commonDialogPatterns,
];

/** `*` marks yolo mode and `!` shell mode. Without colours the prompt has a border. */
const promptSymbolPattern = /^(?:│ | )?[>*!](?: |$)/;
const boxEdge = /^[▀╰─]/;

export function parseScreen({ rows: capturedRows, cursor, title = '' }: Screen): ParsedScreen {
  const rows = parseStyledRows(capturedRows);
  // Earlier prompts look the same, but only the active one is below the horizontal rule that ends the conversation.
  const last = rows.findLastIndex(isPromptRow);
  const rule = rows.findLastIndex((row, index) => index < last && /^─+$/.test(row.text));
  const first = rows.findIndex((row, index) => index > rule && isPromptRow(row));
  const rest = rows.slice(first + 1);
  const isCovered = rest.some((row) => /^ ?╭|● \d\./.test(row.text)) || title.startsWith('✋');
  if (rule < 0 || isCovered) return parseDialog(rows.slice(Math.max(last, 0)), dialogPatterns);

  const end = rest.findIndex((row) => boxEdge.test(row.text) || !/^(│| {3}| *$)/.test(row.text));
  const box = rows.slice(first, first + 1 + Math.max(end, 0));
  if (cursor && (cursor.row < first || cursor.row >= first + box.length)) return { view: 'unknown' };

  const above = rows.slice(0, first);
  const turnRows = above.slice(above.findLastIndex(isPromptRow) + 1);
  const status = joinWrappedRows(rows.slice(Math.max(rule - 2, 0), first));
  const isBusy = /^[✦⏲]/.test(title) || /[\u2800-\u28ff]|esc to cancel/.test(status);
  const failure = isBusy ? undefined : findFailure(turnRows);
  return { view: 'prompt', draft: parseDraft(box), isBusy, ...(failure && { failure }) };
}

function isPromptRow(row: StyledRow): boolean {
  return promptSymbolPattern.test(row.text);
}

function parseDraft(box: readonly StyledRow[]): string {
  const [first = '', ...more] = box.map((row) => row.text.replace(/ *│$/, ''));
  const [promptSymbol = ''] = promptSymbolPattern.exec(first) ?? [];
  const typed = [first, ...more]
    .map((text) => text.slice(promptSymbol.length))
    .join('\n')
    .trimEnd();
  // Any typed character, even a space, replaces the placeholder.
  const text = /^ {2}(Type your (message|shell command)|Press 'Esc' for NORMAL mode)/.test(typed) ? '' : typed || ' ';
  return promptSymbol.includes('!') ? `!${text}` : text;
}

function findFailure(turnRows: readonly StyledRow[]): 'usage-limit' | 'api-error' | undefined {
  const latest = turnRows.findLastIndex((row) => /^[✦✕] /.test(row.text));
  const text = joinWrappedRows(turnRows.slice(latest, latest + 4));
  if (latest < 0 || !text.startsWith('✕ [API Error')) return undefined;
  return isUsageLimit(text) ? 'usage-limit' : 'api-error';
}
