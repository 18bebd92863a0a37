import type { ParsedScreen } from '../agent-cli.ts';
import { joinWrappedRows, type StyledRow } from './styled-rows.ts';

/** Patterns that detect a dialog, each with a name that completes "blocked on …". The first match wins. */
export type DialogPatterns = readonly (readonly [pattern: RegExp | string, name: string])[];

export const commonDialogPatterns: DialogPatterns = [
  [/Do you trust the files/, 'the folder trust dialog'],
  [/^(?=.*(Do you want to|Allow execution of|Apply this change)).*\b1\. (Yes|Allow)/, 'a permission dialog'],
  [/[❯>●] \d\. |\b(enter|esc(ape)?) to (select|confirm|close|cancel|exit)\b/i, 'a dialog'],
];

/** Parses a screen whose prompt does not have the focus. */
export function parseDialog(rows: readonly StyledRow[], patterns = commonDialogPatterns): ParsedScreen {
  const name = findDialogName(rows, patterns);
  return name ? { view: 'dialog', name } : { view: 'unknown' };
}

export function findDialogName(rows: readonly StyledRow[], patterns: DialogPatterns): string | undefined {
  const text = joinWrappedRows(rows);
  return patterns.find(([pattern]) => matchesDialogPattern(pattern, text))?.[1];
}

export function matchesDialogPattern(pattern: RegExp | string, text: string): boolean {
  return typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text);
}
