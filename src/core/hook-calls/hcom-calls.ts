// Finds hcom invocations in a shell command. It handles quotes and separators, not the full shell grammar.

/** One call of hcom within a command line. */
interface HcomCall {
  /** The first word after `hcom` and its global options. */
  readonly subcommand: string;
  /** The offset just past `subcommand`. An option inserted there keeps a `hcom SUBCOMMAND` permission rule matching. */
  readonly end: number;
  /** The value of its `--name`. */
  readonly name?: string;
}

// Commands can be of any length, so none of these patterns may backtrack over long input.
const heredoc = String.raw`(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_]\w*)[^\n]*[\s\S]*?(?:\n\t*\1(?=\n|$)|$)`;
const quotedPattern = new RegExp(String.raw`${heredoc}|'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|\\[\s\S]`, 'g');
/** Matches what can precede the program name: a separator, variable assignments and shell keywords. */
const commandPrefix = String.raw`(?:^|[;&|(\x60\n])[ \t]*(?:(?:\w+=\S*|do|then|else|if|while|until|timeout \S+) +){0,32}`;
const program = String.raw`hcom (?<=${commandPrefix}(?:[^\s;&|(\x60]*/)?hcom )`;
const callPattern = new RegExp(String.raw`(${program} *(?:--name[ =]\S+ +|--go +)*([\w-]+))[^;&|\x60\n]*`, 'g');

export function parseHcomCalls(command: string): HcomCall[] {
  if (!command.includes('hcom')) return [];
  const maskedCommand = command.replace(quotedPattern, (text) => '\0'.repeat(text.length));
  return [...maskedCommand.matchAll(callPattern)].map(({ 0: callText, 1: head = '', 2: subcommand = '', index }) => {
    const options = callText.split(' -- ', 1)[0] ?? '';
    const nameOffset = options.search(/ --name[ =]/);
    const name =
      nameOffset < 0 ? undefined : (/^ --name[ =] *["']?([\w-]*)/.exec(command.slice(index + nameOffset))?.[1] ?? '');
    return { subcommand, end: index + head.length, name };
  });
}

/** The command, with `--name` added to each call that has none. */
export function addNameOption(command: string, name: string): string {
  const ends = parseHcomCalls(command).flatMap((found) => (found.name === undefined ? found.end : []));
  return [0, ...ends].map((start, endIndex) => command.slice(start, ends[endIndex])).join(` --name ${name}`);
}
