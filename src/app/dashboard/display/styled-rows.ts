import { parseSgrRows } from '../../../lib/text/sgr.ts';
import { createSpan, type Line } from './line.ts';

/** Converts captured rows to lines. Only attributes and colours are kept. */
export function parseStyledRows(rows: readonly string[]): Line[] {
  return parseSgrRows(rows).map(({ segments }) =>
    segments.map(({ text, style: { attributes, foreground, background } }) =>
      createSpan(text, {
        attributes: attributes.join(';'),
        colour: [foreground, background].filter(Boolean).join(';'),
      }),
    ),
  );
}
