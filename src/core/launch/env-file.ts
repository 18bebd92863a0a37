import { HcomError } from '../../lib/errors.ts';

/** A blank line, a comment, or an assignment. A quoted value may span lines, and ` #` starts a comment after a value. */
const entryPattern =
  /[ \t]*(?:#.*|(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=(?:[ \t]*(?:"((?:[^"\\]|\\[\s\S])*)"|'([^']*)'|`([^`]*)`)[ \t]*(?:#.*)?|(.*)))?(?:\n|$)/y;

/**
 * Parses `NAME=value` lines. Node's `parseEnv` and dotenv end an unquoted value at any `#`, which silently truncates a
 * password or a URL.
 */
export function parseEnvFile(input: string, path: string): Record<string, string> {
  const text = input.replace(/\r\n?/g, '\n');
  const variables: Record<string, string> = {};
  for (let offset = 0; offset < text.length; offset = entryPattern.lastIndex) {
    entryPattern.lastIndex = offset;
    const match = entryPattern.exec(text);
    if (!match) {
      const lineNumber = text.slice(0, offset).split('\n').length;
      throw new HcomError(`line ${lineNumber} of ${path} is not NAME=value. Correct it, or start it with #.`);
    }
    const [, name, doubleQuoted, singleQuoted, backquoted, unquoted = ''] = match;
    if (name === undefined) continue;
    variables[name] =
      doubleQuoted?.replaceAll('\\n', '\n').replaceAll('\\"', '"') ??
      singleQuoted ??
      backquoted ??
      unquoted.replace(/[ \t]#.*/, '').trim();
  }
  return variables;
}
