/** The text style that a sequence of SGR escapes has set. */
export interface SgrStyle {
  /** The SGR codes of the attributes that are on, such as 1 for bold, in the order in which they were set. */
  readonly attributes: readonly number[];
  /** SGR parameters, such as `31` or `38;5;1`. Empty for the default. */
  readonly foreground: string;
  readonly background: string;
}

export interface StyledSegment {
  readonly text: string;
  readonly style: SgrStyle;
}

export interface SgrRow {
  readonly segments: readonly StyledSegment[];
  /** The style in effect at the end of the row, which may apply to no text. */
  readonly endStyle: SgrStyle;
}

export const dimAttribute = 2;
export const inverseAttribute = 7;

const defaultStyle: SgrStyle = { attributes: [], foreground: '', background: '' };
/** Each attribute that is tracked, and the code that turns it off. */
const resetCodes = new Map([
  [1, 22],
  [2, 22],
  [3, 23],
  [4, 24],
  [7, 27],
  [8, 28],
  [9, 29],
]);
// biome-ignore lint/suspicious/noControlCharactersInRegex: an SGR sequence, whose parameters are captured, or another CSI or OSC sequence
const escapePattern = /\x1b\[([\d;:]*)m|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/;
/** A colour with its arguments, or one parameter. The 2 in `38;2;…` must not be read as dim. */
const parameterPattern = /[345]8;5;\d+|[345]8;2(?:;\d+){3}|[\d:]+/g;

/** Splits captured rows into styled text, and drops other escape sequences. A style carries over to the next row. */
export function parseSgrRows(rows: readonly string[]): SgrRow[] {
  let style = defaultStyle;
  return rows.map((row) => {
    const segments: StyledSegment[] = [];
    // Text is at the even indexes. An odd one holds SGR parameters, or undefined for another sequence.
    for (const [index, part] of (row.split(escapePattern) as (string | undefined)[]).entries()) {
      if (index % 2 === 0 && part) segments.push({ text: part, style });
      if (index % 2 === 1 && part !== undefined)
        style = (part.match(parameterPattern) ?? ['0']).reduce(applyParameter, style);
    }
    return { segments, endStyle: style };
  });
}

function applyParameter(style: SgrStyle, parameter: string): SgrStyle {
  const code = parameter === '4:0' ? 24 : Number.parseInt(parameter, 10);
  if (code === 0) return defaultStyle;
  if (resetCodes.has(code)) return { ...style, attributes: [...new Set([...style.attributes, code])] };
  if (code === 39) return { ...style, foreground: '' };
  if (code === 49) return { ...style, background: '' };
  // Some terminals separate a colour's arguments with colons.
  const colour = parameter.replace(/:+/g, ';');
  if (/^([39][0-7]|38;5;\d+|38;2(;\d+){3})$/.test(colour)) return { ...style, foreground: colour };
  if (/^(4[0-7]|10[0-7]|48;5;\d+|48;2(;\d+){3})$/.test(colour)) return { ...style, background: colour };
  return { ...style, attributes: style.attributes.filter((attribute) => resetCodes.get(attribute) !== code) };
}
