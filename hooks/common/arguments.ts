/** Enough of a CLI's syntax to separate flags and their values from positional arguments. */
export interface Grammar {
  /** Flags without a value. Any other flag consumes the next argument, unless that is a flag. */
  readonly switches: readonly string[];
  /** Flags that consume every argument up to the next flag. */
  readonly variadicFlags: readonly string[];
  /** Maps each alias to the canonical flag, which the rest of the grammar uses. */
  readonly aliases: Readonly<Record<string, string>>;
  /** Flags that apply to one launch and are dropped on resume. */
  readonly oneTimeFlags: readonly string[];
  /** The setting that a flag controls, by default its name. Flags with the same key override each other. */
  getSettingKey?(argument: Argument): string | undefined;
}

export interface Argument {
  /** Undefined for a positional argument, such as a prompt or a subcommand. */
  readonly flag?: string;
  readonly values: readonly string[];
  /** The original argv elements. */
  readonly words: readonly string[];
}

const isFlag = (word: string): boolean => /^--?[a-z][\w-]*(=|$)|^-[a-z]/i.test(word);

export function splitArguments(args: readonly string[], grammar: Grammar): Argument[] {
  const rest = args.toReversed();
  const parsed: Argument[] = [];
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (word === '--') return [...parsed, ...rest.reverse().map(toPositional)];
    parsed.push(isFlag(word) ? consumeFlag(word, rest, grammar) : toPositional(word));
  }
  return parsed;
}

/** Returns the values of `flag` in order, or the positional arguments if `flag` is undefined. */
export function getFlagValues(parsed: readonly Argument[], flag: string | undefined): string[] {
  return parsed.filter((argument) => argument.flag === flag).flatMap((argument) => argument.values);
}

export function hasFlag(parsed: readonly Argument[], ...flags: string[]): boolean {
  return parsed.some(({ flag }) => flag !== undefined && flags.includes(flag));
}

/** Returns the original argv elements of all flags except `dropped`, without positional arguments. */
export function omitFlags(parsed: readonly Argument[], ...dropped: string[]): string[] {
  return parsed.flatMap(({ flag, words }) => (flag === undefined || dropped.includes(flag) ? [] : words));
}

/** Returns the flags in `saved` that are neither one-time nor overridden, followed by `overrides`. */
export function mergeArguments(saved: readonly string[], overrides: readonly string[], grammar: Grammar): string[] {
  const getSettingKey = (argument: Argument): string | undefined => grammar.getSettingKey?.(argument) ?? argument.flag;
  const added = splitArguments(overrides, grammar);
  const replaced = new Set(added.map(getSettingKey));
  const retainedFlags = splitArguments(saved, grammar).filter((argument) => !replaced.has(getSettingKey(argument)));
  return [
    ...omitFlags(retainedFlags, ...grammar.oneTimeFlags),
    ...omitFlags(added),
    ...formatPositionals(getFlagValues(added, undefined)),
  ];
}

/** Prefixes `words` with `--`, so that they are parsed neither as flags nor as values of a preceding flag. */
export function formatPositionals(words: readonly string[]): string[] {
  return words.length > 0 ? ['--', ...words] : [];
}

/** Joins the non-empty `texts` with blank lines. Returns one string, or none if all are empty. */
export function joinTexts(...texts: (string | undefined)[]): string[] {
  const text = texts.filter(Boolean).join('\n\n');
  return text ? [text] : [];
}

function toPositional(word: string): Argument {
  return { values: [word], words: [word] };
}

/** `rest` is a stack: the next argument is its last element. */
function consumeFlag(word: string, rest: string[], grammar: Grammar): Argument {
  const [, name = word, attached] = /^(--[^=]+|-.)=?(.+|(?<==))?$/s.exec(word) ?? [];
  const flag = grammar.aliases[name] ?? name;
  if (attached !== undefined) return { flag, values: [attached], words: [word] };
  const maxValueCount = grammar.switches.includes(flag) ? 0 : grammar.variadicFlags.includes(flag) ? rest.length : 1;
  const nextFlagIndex = rest.findLastIndex((next) => next === '--' || isFlag(next));
  const values = rest.splice(Math.max(nextFlagIndex + 1, rest.length - maxValueCount)).reverse();
  return { flag, values, words: [word, ...values] };
}
