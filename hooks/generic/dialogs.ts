import type { DialogPatterns } from '../common/dialogs.ts';
import { matchesDialogPattern } from '../common/dialogs.ts';

/** Patterns of lines that request user input. */
const dialogPatterns: DialogPatterns = [
  [/[[(]\s*y(es)?\s*[/,|]\s*no?\b[^\])]*[\])]\W*$|\by(es)?(\/| or )no?\W*$|\(y\)(es)?(\s|\/|$)/i, 'a yes/no question'],
  [/\b(password|passphrase|passcode|pin|token|api key)\b[^:]*[:>]$/i, 'a password prompt'],
  [/\b(press|hit) \W?(enter|return|any key)\b(?!\W* to (send|submit))/i, 'a request to press a key'],
  [/\b(enter|return) to (confirm|select|continue|accept|approve)\b|\buse arrow keys\b/i, 'a list of choices'],
  [/^[❯›>●◉→▶*] +\[?\d+[.)\]] /, 'a list of choices'],
  [/^:$|\(END\)$|^--More--|\bq to quit\)|^lines \d+-\d+/, 'a pager'],
];

const numberedChoice = /^[[(]?\d+[.):\]] +\S/;

/** Returns the name of the first dialog pattern that matches any of `lines`. */
export function findDialog(lines: readonly string[]): string | undefined {
  return dialogPatterns.find(([pattern]) => lines.some((line) => matchesDialogPattern(pattern, line)))?.[1];
}

/** Like `findDialog`, for a program that is reading a line. Also detects a numbered list or a trailing question. */
export function findQuestion(lines: readonly string[]): string | undefined {
  const recent = lines.filter(Boolean).slice(-2);
  const last = recent.at(-1) ?? '';
  if (
    recent.some((line) => numberedChoice.test(line)) &&
    lines.filter((line) => numberedChoice.test(line)).length > 1
  ) {
    return 'a list of choices';
  }
  return findDialog([last]) ?? (/[?:]$|[?:] *\[[^\]]*\]$/.test(last) ? 'a question' : undefined);
}
