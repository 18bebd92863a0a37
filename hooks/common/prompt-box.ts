import type { Screen } from '../agent-cli.ts';
import { isFaint, joinCells } from './cells.ts';
import { isHorizontalRule, type StyledRow } from './styled-rows.ts';

interface PromptBox {
  /** The rows above `upperRule`. */
  readonly above: readonly StyledRow[];
  readonly upperRule: string;
  readonly inside: readonly StyledRow[];
  readonly footer: readonly StyledRow[];
}

/** Finds the rows between the last two horizontal rules. Returns undefined if `cursor` is outside them. */
export function findPromptBox(rows: readonly StyledRow[], cursor: Screen['cursor']): PromptBox | undefined {
  const end = rows.findLastIndex(isHorizontalRule);
  const start = rows.slice(0, Math.max(end, 0)).findLastIndex(isHorizontalRule);
  if (start < 0 || (cursor && (cursor.row <= start || cursor.row >= end))) return undefined;
  const [above, inside, footer] = [rows.slice(0, start), rows.slice(start + 1, end), rows.slice(end + 1)];
  return { above, upperRule: rows[start]?.text ?? '', inside, footer };
}

/** Returns the text typed from column `indent` on. Whitespace counts as a draft; a placeholder does not. */
export function parsePromptDraft(rows: readonly StyledRow[], indent: number, cursor: Screen['cursor']): string {
  const cells = rows.map((row) => row.cells.slice(indent));
  const nonBlankCells = cells.flat().filter((cell) => cell.character.trim());
  const spaces = ' '.repeat(Math.max((cursor?.column ?? 0) - indent, 0));
  const isPlaceholder = nonBlankCells.some(isFaint) && nonBlankCells.every((cell) => isFaint(cell) || cell.isInverse);
  if (isPlaceholder && !spaces) return '';
  return cells.map((row) => joinCells(row).trimEnd()).join('\n') || spaces;
}
