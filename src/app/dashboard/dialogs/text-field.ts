import type { Key } from '../display/keys.ts';
import { createSpan, cursorMarker, type Line, type Size, splitGraphemes, wrapLine } from '../display/line.ts';
import { sliceAround } from '../views/theme.ts';

/** Bounds the text that is segmented to move the cursor by one grapheme. */
const maxGraphemeLength = 64;

/** An editable text field with readline key bindings. */
export class TextField {
  beforeCursor: string;
  afterCursor = '';

  constructor(text = '') {
    this.beforeCursor = text;
  }

  get text(): string {
    return this.beforeCursor + this.afterCursor;
  }

  handleKey({ name, text }: Key): void {
    const previousLength = [...splitGraphemes(this.beforeCursor.slice(-maxGraphemeLength))].at(-1)?.length ?? 0;
    const nextLength = [...splitGraphemes(this.afterCursor.slice(0, maxGraphemeLength))][0]?.length ?? 0;
    const cursorIndex = this.beforeCursor.length;
    if (text !== undefined) this.beforeCursor += text;
    else if (name === 'Left' || name === 'C-b') this.#moveTo(cursorIndex - previousLength);
    else if (name === 'Right' || name === 'C-f') this.#moveTo(cursorIndex + nextLength);
    else if (name === 'Home' || name === 'C-a') this.#moveTo(0);
    else if (name === 'End' || name === 'C-e') this.#moveTo(this.text.length);
    else if (name === 'M-b' || name === 'C-Left') this.#moveTo(this.#findWordStart());
    else if (name === 'M-f' || name === 'C-Right')
      this.#moveTo(cursorIndex + (/^\s*\S*/.exec(this.afterCursor)?.[0].length ?? 0));
    else if (name === 'BSpace') this.beforeCursor = this.beforeCursor.slice(0, cursorIndex - previousLength);
    else if (name === 'Delete' || name === 'C-d') this.afterCursor = this.afterCursor.slice(nextLength);
    else if (name === 'C-w' || name === 'M-BSpace')
      this.beforeCursor = this.beforeCursor.slice(0, this.#findWordStart());
    else if (name === 'C-u') this.beforeCursor = '';
    else if (name === 'C-k') this.afterCursor = '';
  }

  /** Renders up to `height` rows around the cursor. */
  render({ width, height }: Size, hasFocus = true): Line[] {
    const maxLength = Math.max(1, width * height);
    const above = this.beforeCursor.slice(-maxLength).split('\n').slice(-height);
    const below = this.afterCursor.slice(0, maxLength).split('\n', height);
    const current = [
      createSpan(above.pop() ?? ''),
      ...(hasFocus ? [cursorMarker] : []),
      createSpan(below.shift() ?? ''),
    ];
    const paragraphs = [
      ...above.map((text) => [createSpan(text)]),
      current,
      ...below.map((text) => [createSpan(text)]),
    ];
    const lines = paragraphs.flatMap((paragraph) => wrapLine(paragraph, width));
    const row = lines.findIndex((line) => line.includes(cursorMarker));
    return sliceAround(lines, row, height);
  }

  #moveTo(index: number): void {
    [this.beforeCursor, this.afterCursor] = [this.text.slice(0, index), this.text.slice(index)];
  }

  #findWordStart(): number {
    const text = this.beforeCursor.trimEnd();
    return Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n')) + 1;
  }
}
