/** Joins `parts` with blank lines, skipping falsy ones. */
export function joinParagraphs(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Puts untrusted `text` under `heading`, indented so that it cannot forge another heading. */
export function formatSection(heading: string, text: string): string {
  return `${heading}:\n${text.trimEnd().replace(/^(?=.)/gm, '    ')}`;
}

/** Removes the characters that are invalid in a message body or could control a terminal. */
export function removeControlCharacters(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '');
}
