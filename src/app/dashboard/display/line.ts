import stringWidth from 'string-width';

/** SGR parameters. `colour` is separate so that it can be omitted under `NO_COLOR`. */
export interface Style {
  readonly attributes?: string;
  readonly colour?: string;
}

/** Text with one style. Created only in this module, which guarantees that `text` has no control characters. */
export interface Span {
  readonly text: string;
  readonly style: Style;
  readonly width: number;
}

export type Line = readonly Span[];

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Marks the position of the terminal cursor. */
export const cursorMarker: Span = { text: '', style: {}, width: 0 };

/** Matches text whose characters are one column wide in every terminal. */
const narrowTextPattern = /^[ -~·×–—…←-⇿─-◼✉✓✗]*$/;
/** Matches text in which each code point is a grapheme: most Latin, Greek, Cyrillic, Chinese, Japanese and Korean. */
const singleCodePointTextPattern =
  /^[ -\u02ff\u0370-\u0482\u2010-\u2027\u2100-\u2bff\u3000-\u3029\u3041-\u3096\u30a0-\u9fff\uac00-\ud7a3\uff01-\uff5e]*$/;
const maxCachedWidths = 10_000;
const segmentChunkLength = 128;
const widthCache = new Map<string, number>();
const segmenter = new Intl.Segmenter();

export function createSpan(rawText: string, style: Style = {}): Span {
  if (isNarrow(rawText)) return { text: rawText, style, width: rawText.length };
  const text = rawText.replace(/[\t-\r\u2028\u2029]/g, ' ').replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '\uFFFD');
  return {
    text,
    style,
    width: [...splitGraphemes(text)].reduce((sum, grapheme) => sum + getGraphemeWidth(grapheme), 0),
  };
}

function isNarrow(text: string): boolean {
  return narrowTextPattern.test(text);
}

/** Segments `text` in chunks, because Node 20's `Intl.Segmenter` copies the whole input for each segment. */
export function* splitGraphemes(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const chunk = text.slice(start, start + segmentChunkLength);
    const graphemes = singleCodePointTextPattern.test(chunk)
      ? [...chunk]
      : Array.from(segmenter.segment(chunk), ({ segment }) => segment);
    // The last graphemes of a chunk may continue in the next chunk.
    const completeGraphemes =
      start + chunk.length < text.length && graphemes.length > 2 ? graphemes.slice(0, -2) : graphemes;
    for (const grapheme of completeGraphemes) start += grapheme.length;
    yield* completeGraphemes;
  }
}

export function getLineWidth(line: Line): number {
  return line.reduce((sum, { width }) => sum + width, 0);
}

/** Pads `line` to exactly `width` columns, or truncates it and appends `ellipsis`. */
export function fitLine(line: Line, width: number, ellipsis = '…'): Line {
  const isTruncated = getLineWidth(line) > width;
  const kept = isTruncated
    ? [...splitLine(line, width - ellipsis.length)[0], createSpan(ellipsis.slice(0, Math.max(0, width)))]
    : line;
  const paddingWidth = width - getLineWidth(kept);
  return paddingWidth > 0 ? [...kept, createSpan(' '.repeat(paddingWidth))] : kept;
}

/** Wraps at spaces where possible, and never inside a grapheme. */
export function wrapLine(line: Line, width: number): Line[] {
  const lines: Span[][] = [[]];
  let usedWidth = 0;
  const words = line.flatMap(
    (part) => part.text.match(/[^ ]+ ?| /g)?.map((word) => createSpan(word, part.style)) ?? part,
  );
  for (const word of words) {
    for (let remaining: Line = [word]; remaining.length > 0; ) {
      const isFitting = usedWidth + Math.max(1, getLineWidth(remaining)) <= width;
      const [head, tail] = isFitting
        ? [remaining, []]
        : usedWidth > 0
          ? [[], remaining]
          : splitLine(remaining, Math.max(2, width));
      lines.at(-1)?.push(...head);
      usedWidth = tail.length > 0 ? 0 : usedWidth + getLineWidth(head);
      if (tail.length > 0) lines.push([]);
      remaining = tail;
    }
  }
  return lines;
}

/** Pads or truncates `lines` to exactly `height`. */
export function padToHeight(lines: readonly Line[], height: number): Line[] {
  return Array.from({ length: Math.max(0, height) }, (_, index) => lines[index] ?? []);
}

export function splitLine(line: Line, width: number): [head: Line, tail: Line] {
  let remainingWidth = Math.max(0, width);
  for (const [index, part] of line.entries()) {
    if (part.width > remainingWidth) {
      const head = truncateSpan(part, remainingWidth);
      const tail = { ...part, text: part.text.slice(head.text.length), width: part.width - head.width };
      return [line.slice(0, index).concat(head), [tail, ...line.slice(index + 1)]];
    }
    remainingWidth -= part.width;
  }
  return [line, []];
}

function truncateSpan({ text, style }: Span, columns: number): Span {
  let [length, width] = [0, 0];
  for (const grapheme of splitGraphemes(text)) {
    if (width + getGraphemeWidth(grapheme) > columns) break;
    width += getGraphemeWidth(grapheme);
    length += grapheme.length;
  }
  return { text: text.slice(0, length), style, width };
}

function getGraphemeWidth(grapheme: string): number {
  if (widthCache.size > maxCachedWidths) widthCache.clear();
  const width = widthCache.get(grapheme) ?? (isNarrow(grapheme) ? grapheme.length : stringWidth(grapheme));
  widthCache.set(grapheme, width);
  return width;
}
