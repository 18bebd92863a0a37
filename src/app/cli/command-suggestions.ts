import { formatSuggestion } from '../../lib/text/format.ts';
import { commandEntries } from './registry.ts';

/** Synonyms of each command, which a spelling comparison would not find. */
const commandSynonyms: Readonly<Record<string, readonly string[]>> = {
  r: ['resume'],
  f: ['fork'],
  launch: ['spawn', 'new'],
  start: ['join'],
  list: ['ls', 'ps', 'agents', 'who'],
  send: ['msg', 'message', 'mail', 'tell', 'reply'],
  events: ['log', 'logs'],
  status: ['doctor'],
  update: ['upgrade'],
  '--version': ['version', '-V'],
};

/** Returns the suggestion to append to "unknown command". It starts with a space, or is empty. */
export function formatCommandHint(word: string, names: readonly string[]): string {
  const intendedCommand =
    Object.keys(commandSynonyms).find((name) => commandSynonyms[name]?.includes(word)) ??
    names.find((name) => word.toLowerCase() === name || word.startsWith(`${name}-`));
  if (intendedCommand) return ` Did you mean ${intendedCommand}?`;
  if (word.startsWith('@')) return ` To write to an agent: hcom send ${word} -- 'TEXT'.`;
  if (!word.startsWith('-')) return formatSuggestion(word, names);
  return formatSuggestion(word, ['--help', '--version']) || ' Put the command first, and its options after it.';
}

/**
 * Suggests a subcommand. A mistyped or misplaced one is parsed as an operand, which makes the command's own error
 * misleading.
 */
export function formatSubcommandHint([first, second = '', third = '']: readonly string[]): string {
  if (!/^[a-z][\w-]*$/.test(second) || commandEntries.has(`${first} ${second}`)) return '';
  if (commandEntries.has(`${first} ${third}`)) return `Did you mean hcom ${first} ${third} ${second}?\n`;
  const names = [...commandEntries.keys()].flatMap((title) =>
    title.startsWith(`${first} `) ? title.split(' ').slice(1) : [],
  );
  const hint = formatSuggestion(second, names);
  return hint && `${hint.trim().replace('mean ', `mean hcom ${first} `)}\n`;
}
