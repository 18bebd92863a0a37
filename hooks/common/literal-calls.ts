// Parses a shell command line that only calls hcom with literal arguments. No other line may be pre-approved.
import { join } from 'shlex';

interface LiteralCall {
  readonly args: readonly string[];
  /** The control operator before the next call, such as `&&`. */
  readonly operator: string;
}

const segmentPattern = String.raw`'[^']*'|"(?:[^"\\$\x60]|\\.)*"|\\[^\n]|[^\s'"\\$\x60;&|<>()*~#{}[\]]`;
const heredoc = String.raw`[ \t]*<<[ \t]*(?<mark>['"]?)(?<end>\w+)\k<mark>[ \t]*\n(?<body>.*?)\n\k<end>(?=\n|$)`;
const wordPattern = new RegExp(`(?:${segmentPattern})+`, 'gs');
/** Matches one hcom call without shell expansions, and the operator that follows it. */
const literalCallPattern = new RegExp(
  String.raw`\s*hcom(?<words>(?:[ \t]+(?:${segmentPattern})+)+)(?:${heredoc})?[ \t]*(?<operator>&&|\|\||;|\n|$)\s*`,
  'gys',
);
/** Requoting can lengthen a command, and the operating system limits the size of one argument. */
const maxCommandLength = 60_000;

/** Returns undefined if `commandLine` contains another command or any shell expansion. */
export function parseLiteralCalls(commandLine: string): LiteralCall[] | undefined {
  if (commandLine.length > maxCommandLength) return undefined;
  const matches = [...commandLine.matchAll(literalCallPattern)];
  if (matches.length === 0 || matches.map(([call]) => call).join('') !== commandLine) return undefined;
  const calls = matches.map(({ groups = {} }) => ({ args: parseArguments(groups), operator: groups.operator ?? '' }));
  return calls.every((call): call is { args: string[]; operator: string } => call.args !== undefined)
    ? calls
    : undefined;
}

/** Formats `calls` in the form that CLIs' permission rules match: no heredoc, backslash or unquoted `?`. */
export function formatCalls(calls: readonly LiteralCall[], program: readonly string[]): string {
  return calls
    .map(({ args, operator }) => join([...program, ...args]) + operator)
    .join('')
    .trimEnd();
}

/** Converts the heredoc of a `send` to its message argument. */
function parseArguments({ words = '', mark, body }: Record<string, string | undefined>): string[] | undefined {
  const args = (words.match(wordPattern) ?? []).map(unquote);
  if (body === undefined) return args;
  const isLiteralBody = mark !== '' || !/[$`\\]/.test(body);
  if (args[0] !== 'send' || args.includes('--') || !isLiteralBody) return undefined;
  return [...args.filter((argument) => argument !== '--stdin'), '--', body];
}

function unquote(quoted: string): string {
  return quoted.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\([$`"\\])|\\\n/g, '$1') ?? '',
  );
}
