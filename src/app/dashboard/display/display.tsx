import { Writable } from 'node:stream';
import { type Instance, render, Transform, useStdin } from 'ink';
import { type ReactNode, useLayoutEffect } from 'react';
import { createKeyDecoder, type Key } from './keys.ts';
import { cursorMarker, fitLine, getLineWidth, type Line, type Size } from './line.ts';

const csi = '\x1b[';
/** Enables and restores the alternate screen, bracketed paste and disabled autowrap. */
const modes = {
  on: `${csi}?1049h${csi}H${csi}2J${csi}?2004h${csi}?7l`,
  off: `${csi}m${csi}?25h${csi}?7h${csi}?2004l${csi}?1049l`,
};

/** Draws lines on this process's terminal. Ink manages raw mode, incremental rendering and cleanup. */
export class Display {
  readonly #hasColour = !process.env.NO_COLOR;
  readonly #onInput: (chunk: string) => void;
  #ink: Instance | undefined;
  #renderedText = '';
  #cursorSequence = '';

  constructor(onKey: (key: Key) => void) {
    this.#onInput = createKeyDecoder(onKey);
  }

  /** One column narrower than the terminal: Ink ends each row with an erase, which would clear the last column. */
  get size(): Size {
    return { width: (process.stdout.columns || 80) - 1, height: process.stdout.rows || 24 };
  }

  /** The first call, and the first after `close`, switches the terminal modes and mounts Ink. */
  drawLines(lines: readonly Line[]): void {
    const { width, height } = this.size;
    const fitted = Array.from({ length: height }, (_, row) => fitLine(lines[row] ?? [], width));
    const rows = fitted.map((line) => this.#encodeLine(line));
    const frame = <Frame rows={rows} onInput={this.#onInput} />;
    const [previousText, previousCursorSequence] = [this.#renderedText, this.#cursorSequence];
    [this.#renderedText, this.#cursorSequence] = [rows.join('\n'), buildCursorSequence(fitted)];
    if (!this.#ink) {
      process.stdout.write(modes.on);
      const options = { incrementalRendering: true, exitOnCtrlC: false, patchConsole: false, maxFps: 1000 };
      this.#ink = render(frame, { ...options, isScreenReaderEnabled: false, stdout: this.#createOutputStream() });
    } else if (this.#renderedText !== previousText) this.#ink.rerender(frame);
    else if (this.#cursorSequence !== previousCursorSequence) process.stdout.write(this.#cursorSequence);
  }

  /** Restores the terminal modes. */
  close(): void {
    this.#ink?.unmount();
    this.#ink = undefined;
  }

  #encodeLine(line: Line): string {
    const segments = line.map(({ text, style }) => {
      const parameters = [style.attributes, this.#hasColour && style.colour].filter(Boolean).join(';');
      return parameters && text ? `${csi}${parameters}m${text}${csi}0m` : text;
    });
    return segments.join('').trimEnd();
  }

  /**
   * The stream that Ink renders to. `rows` is infinite because Ink clears the scrollback when a frame is as high as the
   * terminal. Each frame starts at the home position because Ink's cursor movement stops one row short, and newlines
   * are replaced so that they cannot scroll.
   */
  #createOutputStream(): NodeJS.WriteStream {
    const write = (chunk: string, _: unknown, done: () => void): void => {
      const isFrame = chunk.includes('\n');
      process.stdout.write(isFrame ? `${csi}H${chunk.replaceAll('\n', `${csi}E`)}${this.#cursorSequence}` : chunk);
      done();
    };
    // Transformed rows may exceed `columns`, and `columns: 1` keeps Ink from allocating a full grid of blanks.
    const terminal = { isTTY: true, columns: 1, rows: Infinity };
    return Object.assign(new Writable({ decodeStrings: false, write }), terminal) as unknown as NodeJS.WriteStream;
  }
}

/** Pre-rendered rows are injected through `Transform`, because Ink measures text children and caches each forever. */
function Frame({ rows, onInput }: { rows: readonly string[]; onInput(chunk: string): void }): ReactNode {
  const { stdin, setRawMode } = useStdin();
  useLayoutEffect(() => {
    setRawMode(true);
    stdin.on('data', onInput);
    return () => {
      stdin.off('data', onInput);
      process.stdout.write(modes.off);
      setRawMode(false);
    };
  }, []);
  return <Transform transform={(_, row) => rows[row] ?? ''}>{rows.map(() => '.').join('\n')}</Transform>;
}

function buildCursorSequence(lines: readonly Line[]): string {
  const row = lines.findIndex((line) => line.includes(cursorMarker));
  const line = lines[row];
  return line
    ? `${csi}${row + 1};${getLineWidth(line.slice(0, line.indexOf(cursorMarker))) + 1}H${csi}?25h`
    : `${csi}?25l`;
}
