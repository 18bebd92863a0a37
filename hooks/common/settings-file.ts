// Reads and writes a user's JSON settings file, which may contain comments and may be a symlink.
import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { stripByteOrderMark, writeFileIfChanged } from './files.ts';
import { isJsonObject, type JsonObject } from './json.ts';

/** Rejects any encoding but UTF-8, because writing the text back would corrupt it. */
export function readSettings(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const bytes = readFileSync(path);
  if (isUtf8(bytes)) return bytes.toString();
  throw new Error(`${path} is not UTF-8 text and was not changed. Save it as UTF-8, then try again`);
}

export function parseSettings(text: string | undefined, path: string): JsonObject {
  const body = stripByteOrderMark(text ?? '');
  const errors: ParseError[] = [];
  const settings = parse(body, errors, { allowEmptyContent: true }) ?? {};
  const [firstError] = errors;
  if (!firstError && isJsonObject(settings)) return settings;
  const cause = firstError
    ? `${printParseErrorCode(firstError.error)} in line ${body.slice(0, firstError.offset).split('\n').length}`
    : 'not an object';
  throw new Error(`${path} is not valid JSON settings (${cause}) and was not changed. Fix it, then try again`);
}

/** Follows symlinks and preserves the file mode. Deletes the file if `text` is undefined. */
export function saveSettings(path: string, text: string | undefined): void {
  mkdirSync(dirname(path), { recursive: true });
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
    saveSettings(resolve(realpathSync(dirname(path)), readlinkSync(path)), text);
  } else if (text === undefined) rmSync(path);
  else writeFileIfChanged(path, text, existsSync(path) ? statSync(path).mode : undefined);
}
