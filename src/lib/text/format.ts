import { closest, distance } from 'fastest-levenshtein';

export function formatCount(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** `45s`, `3m`, `2h`, `5d`. */
export function formatAge(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** Returns ` Did you mean X?`, or an empty string if no choice is similar to `input`. */
export function formatSuggestion(input: string, choices: readonly string[]): string {
  if (choices.every((choice) => input.length > 2 * choice.length + 2)) return '';
  const sortCharacters = (word: string): string => [...word].sort().join('');
  const transposed = choices.find(
    (choice) => distance(input, choice) === 2 && sortCharacters(choice) === sortCharacters(input),
  );
  if (transposed) return ` Did you mean ${transposed}?`;
  const nearest = choices.find((choice) => choice.startsWith(input)) ?? closest(input, choices);
  // Any two short words have a small edit distance, so require at least one unchanged character.
  const maxDistance = Math.min(Math.max(1, input.length / 3), Math.max(input.length, nearest.length) - 1);
  const isNear = nearest.startsWith(input) || distance(input, nearest) <= maxDistance;
  return isNear ? ` Did you mean ${nearest}?` : '';
}

/** Reduces untrusted text to one line of at most `maxLength` characters, without terminal control characters. */
export function toSingleLine(text: string, maxLength: number): string {
  const line = text
    .slice(0, maxLength * 2)
    .replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ')
    .trim();
  return line.length > maxLength || text.length > maxLength * 2 ? `${truncateText(line, maxLength - 1)}…` : line;
}

/** The first `length` UTF-16 code units, without splitting a surrogate pair. */
export function truncateText(text: string, length: number): string {
  return text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}
