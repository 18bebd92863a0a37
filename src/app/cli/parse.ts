import { CommanderError, Command as Parser } from 'commander';
import { HcomError } from '../../lib/errors.ts';
import type { Command } from './command.ts';

export interface CommandLine {
  /** The arguments before `--`, without the global options. */
  readonly words: readonly string[];
  readonly trailingArgs: readonly string[] | undefined;
  readonly callerName: string | undefined;
  readonly isConfirmed: boolean;
}

/** Commander's parse time is quadratic in the argument count. */
const maxWords = 10_000;
const parsers = new WeakMap<Command, Parser>();

/** Extracts `--name` and `--go`, which may appear anywhere before `--`. */
export function splitCommandLine(argv: readonly string[]): CommandLine {
  const separatorIndex = argv.indexOf('--');
  const pending = separatorIndex < 0 ? [...argv] : argv.slice(0, separatorIndex);
  if (pending.length > maxWords)
    throw new HcomError(`a command takes up to ${maxWords} words before --. Run it in parts.`);
  const words: string[] = [];
  let callerName: string | undefined;
  let isConfirmed = false;
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    if (word === '--go') isConfirmed = true;
    else if (word === '--name' || word.startsWith('--name=')) {
      callerName = word === '--name' ? pending.shift() : word.slice('--name='.length);
      if (!callerName) throw new HcomError('--name needs the name of the agent that is calling.');
    } else words.push(word);
  }
  return {
    words,
    trailingArgs: separatorIndex < 0 ? undefined : argv.slice(separatorIndex + 1),
    callerName,
    isConfirmed,
  };
}

export function parseCommandArgs(
  command: Command,
  title: string,
  words: readonly string[],
): { options: never; operands: string[] } {
  const parser = getParser(command);
  const createUsageError = (message: string): HcomError => new HcomError(`${message} See: hcom ${title} --help`);
  try {
    const operands = readOptions(parser, bindOptionalValues(parser, words), command.allowsUnknownOptions);
    const extra = operands[command.maxOperands ?? Number.POSITIVE_INFINITY];
    if (extra !== undefined) throw createUsageError(`unexpected argument '${extra}'.`);
    return { options: parser.opts<never>(), operands };
  } catch (error) {
    throw error instanceof CommanderError ? createUsageError(toSentence(error.message)) : error;
  }
}

/** Returns the operands. `parse` takes three times as long as `parseOptions`, so it runs only to produce the error. */
function readOptions(parser: Parser, words: string[], allowsUnknown = false): string[] {
  parser.restoreStateBeforeParse();
  const { operands, unknown } = parser.parseOptions(words);
  if (unknown.length > 0 && !allowsUnknown) parser.parse(words, { from: 'user' });
  return [...operands, ...unknown];
}

function toSentence(message: string): string {
  return message
    .replace(/^error: /, '')
    .replace(/\n\((.*)\)/, '. $1')
    .replace(/[^.?]$/, '$&.');
}

/** Binds an optional `[seconds]` value only if it is a number, so that `--wait @luna` does not consume the target. */
function bindOptionalValues(parser: Parser, words: readonly string[]): string[] {
  const takesSeconds = (word: string): boolean =>
    parser.options.some(({ long, flags }) => long === word && flags.endsWith('[seconds]'));
  return words.map((word, index) => (takesSeconds(word) && !/^[\d.]/.test(words[index + 1] ?? '') ? `${word}=` : word));
}

function getParser(command: Command): Parser {
  const cachedParser = parsers.get(command);
  if (cachedParser) return cachedParser;
  const parser = new Parser()
    .exitOverride()
    .helpOption(false)
    .allowExcessArguments()
    .configureOutput({ outputError: () => {} });
  for (const [flags, description, parse] of command.options ?? []) {
    const option = parser.createOption(flags, description);
    parser.addOption(parse ? option.argParser(parse as (value: string) => unknown) : option);
  }
  parser.saveStateBeforeParse();
  parsers.set(command, parser);
  return parser;
}
