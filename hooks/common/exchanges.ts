import { stat } from 'node:fs/promises';
import type { Exchange, Selection, ToolUse } from '../transcripts.ts';
import type { JsonObject } from './json.ts';
import { type ByteRange, type RecordReducer, reduceFile, visitRecords } from './jsonl.ts';

/** Describes how one CLI's JSONL records group into exchanges. */
export interface ExchangeFormat {
  readonly name: string;
  /** A prefilter: must match the start of every line that satisfies `isPrompt`, and should match few others. */
  readonly promptPrefixPattern: RegExp;
  isPrompt(record: JsonObject): boolean;
  /** Returns a callback that receives the records of one exchange in order, starting with its prompt. */
  createReader(builder: ExchangeBuilder): (record: JsonObject) => void;
}

export class ExchangeBuilder {
  readonly inputs: string[] = [];
  readonly replies: string[] = [];
  readonly tools: ToolUse[] = [];
  readonly edits: { file: string; diff: string }[] = [];
  readonly errors: { tool: string; content: string }[] = [];
  timestamp = '';
  endedOnError = false;
  wasInterrupted = false;

  /** Keeps hcom messages and discards all other hook context. */
  addHookContext(text: string): void {
    if (text.startsWith('<hcom')) this.inputs.push(text);
  }

  addReply(text: string): void {
    this.replies.push(text);
    this.endedOnError = false;
  }

  addError(tool: string, content: string): void {
    this.errors.push({ tool, content });
    this.endedOnError = true;
  }

  build(position: number): Exchange {
    const { inputs, replies, tools, edits, errors, timestamp, endedOnError } = this;
    // Omit the `<hcom>` wake text when the exchange has other input.
    const user = (inputs.length > 1 ? inputs.filter((text) => text !== '<hcom>') : inputs).join('\n');
    const files = [...new Set(tools.flatMap((tool) => tool.file ?? []))];
    const exchange = {
      position,
      user,
      action: replies.join('\n'),
      files,
      timestamp,
      tools,
      edits,
      errors,
      endedOnError,
    };
    return this.wasInterrupted ? { ...exchange, wasInterrupted: true } : exchange;
  }
}

/** `segments` are the file ranges that make up the conversation, oldest first. Only selected exchanges are parsed. */
export async function* readExchanges(
  format: ExchangeFormat,
  segments: readonly Omit<ByteRange, 'start'>[],
  selection: Selection,
  indexDirectory?: string,
): AsyncGenerator<Exchange> {
  const spans = (
    await Promise.all(segments.map((segment) => findExchangeSpans(format, segment, indexDirectory)))
  ).flat();
  const { start, end } = getSelectionBounds(selection, spans.length);
  for (const [index, span] of spans.slice(start, end).entries()) {
    const builder = new ExchangeBuilder();
    await visitRecords(span, format.createReader(builder));
    yield builder.build(start + index + 1);
  }
}

/** Converts `selection` to `Array.slice` bounds for a list of `count` exchanges. */
export function getSelectionBounds(selection: Selection, count: number): { start: number; end: number } {
  const [start, end] = 'last' in selection ? [count - selection.last, count] : [selection.from - 1, selection.to];
  return { start: Math.max(start, 0), end: Math.max(end, 0) };
}

async function findExchangeSpans(
  format: ExchangeFormat,
  segment: Omit<ByteRange, 'start'>,
  indexDirectory?: string,
): Promise<ByteRange[]> {
  const promptOffsetReducer: RecordReducer<number[]> = {
    name: `${format.name}-prompts`,
    prefixPattern: format.promptPrefixPattern,
    createState: () => [],
    add(offsets, record, offset) {
      if (format.isPrompt(record)) offsets.push(offset);
    },
  };
  // Read the size first, so that a prompt appended during the scan is not merged into the previous exchange.
  const end = Math.min(segment.end, (await stat(segment.path)).size);
  const starts = (await reduceFile(segment.path, promptOffsetReducer, indexDirectory)).filter((start) => start < end);
  return starts.map((start, index) => ({ path: segment.path, start, end: starts[index + 1] ?? end }));
}

/** Formats the `content` of a new file as added diff lines. */
export function toAdditionDiff(content: string): string {
  return content.replace(/\n$/, '').replace(/^/gm, '+');
}
