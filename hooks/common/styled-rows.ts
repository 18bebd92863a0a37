import type { StyledSegment } from '../../src/lib/text/sgr.ts';
import { dimAttribute, inverseAttribute, parseSgrRows } from '../../src/lib/text/sgr.ts';

export interface Cell {
  readonly character: string;
  readonly isDim: boolean;
  readonly isInverse: boolean;
  /** The text colour's SGR parameters, such as `31` or `38;5;1`; empty for the default. */
  readonly colour: string;
}

export interface StyledRow {
  /** Without escape sequences or trailing whitespace. */
  readonly text: string;
  readonly cells: readonly Cell[];
}

/** Gives each character its style. */
export function parseStyledRows(rows: readonly string[]): StyledRow[] {
  return parseSgrRows(rows).map(({ segments, endStyle }) => {
    const cells = segments.flatMap(toCells);
    // tmux trims a caret that is drawn on a space at the end of a row, and leaves only its style.
    if (endStyle.attributes.includes(inverseAttribute) && !cells.at(-1)?.isInverse) {
      cells.push(...toCells({ text: ' ', style: endStyle }));
    }
    return {
      text: segments
        .map(({ text }) => text)
        .join('')
        .trimEnd(),
      cells,
    };
  });
}

/** Matches a horizontal rule with or without an embedded label. */
export function isHorizontalRule(row: StyledRow | undefined): boolean {
  return /^─.*─$/.test(row?.text ?? '');
}

/** Joins `rows` into one line, so that a pattern matches wherever the pane wrapped the text. */
export function joinWrappedRows(rows: readonly StyledRow[]): string {
  return rows
    .map((row) => row.text)
    .join(' ')
    .replace(/\s+/g, ' ');
}

function toCells({ text, style: { attributes, foreground: colour } }: StyledSegment): Cell[] {
  const isDim = attributes.includes(dimAttribute);
  const isInverse = attributes.includes(inverseAttribute);
  return Array.from(text, (character) => ({ character, isDim, isInverse, colour }));
}
