import stringWidth from 'string-width';

// biome-ignore lint/suspicious/noControlCharactersInRegex: styles take no room
const styleOrCharacterPattern = /\x1b\[[\d;:]*m|./gu;

/** Zellij joins the rows of a wrapped line. Splits `line` back into rows of `width` columns. */
export function splitWrappedLine(line: string, width: number): string[] {
  if (stringWidth(line) <= width) return [line];
  const rows = [''];
  let usedWidth = 0;
  for (const [token] of line.matchAll(styleOrCharacterPattern)) {
    const cells = stringWidth(token);
    if (usedWidth + cells > width) {
      rows.push('');
      usedWidth = 0;
    }
    rows[rows.length - 1] += token;
    usedWidth += cells;
  }
  return rows;
}
