import { parse, stringify } from 'smol-toml';
import { getErrorMessage, HcomError } from '../../../lib/errors.ts';
import { readText, writeFileAtomic } from '../../../lib/fs/files.ts';
import { stringifySorted } from '../../../lib/text/json.ts';

type Value = string | number | boolean;
type Table = Record<string, unknown>;

/** Sets the value at a dotted `path`, or removes it if `value` is undefined. Preserves all other lines and comments. */
export function editToml(file: string, path: string, value: Value | undefined): void {
  const before = readText(file) ?? '';
  const expected = setPathValue(parseTomlFile(file, before), path.split('.'), value);
  const newline = before.includes('\r\n') ? '\r\n' : '\n';
  const lines = before === '' ? [] : before.replace(/\r?\n$/, '').split(/\r?\n/);
  // TOML has many syntaxes for one key, so use the first candidate edit that parses to `expected`.
  for (const edit of generateCandidateEdits(lines, path, value)) {
    const after = edit.map((line) => line + newline).join('');
    if (!parsesTo(after, expected)) continue;
    if (after !== before) writeFileAtomic(file, after, { symlink: 'follow' });
    return;
  }
  throw new HcomError(`cannot change ${path} without rewriting ${file}. Edit it with: hcom config --edit`);
}

function* generateCandidateEdits(
  lines: readonly string[],
  path: string,
  value: Value | undefined,
): Generator<string[]> {
  const section = path.slice(0, path.lastIndexOf('.'));
  const name = path.slice(section.length + 1);
  const literal = value === undefined ? undefined : stringify({ value }).trim().slice('value = '.length);
  yield [...lines];
  for (const [index, line] of lines.entries()) {
    const assignmentPrefix = new RegExp(`^\\s*(?:[\\w."-]+\\.)?"?${name}"?\\s*=\\s*`).exec(line)?.[0];
    if (assignmentPrefix === undefined) continue;
    const comment = /(?<=["'\w])\s+#[^"']*$/.exec(line)?.[0] ?? '';
    const replacement = literal === undefined ? [] : [assignmentPrefix + literal + comment];
    for (let span = 1; index + span <= lines.length; span++) yield lines.toSpliced(index, span, ...replacement);
  }
  if (literal === undefined) return;
  const header = lines.findIndex((line) => line.replace(/#.*|\s/g, '') === `[${section}]`);
  if (header >= 0) yield lines.toSpliced(header + 1, 0, `${name} = ${literal}`);
  yield [...lines, ...(lines.length > 0 ? [''] : []), `[${section}]`, `${name} = ${literal}`];
  yield [`${path} = ${literal}`, ...lines];
}

function setPathValue(table: Table, [part = '', ...rest]: readonly string[], value: Value | undefined): Table {
  return { ...table, [part]: rest.length > 0 ? setPathValue((table[part] ?? {}) as Table, rest, value) : value };
}

function parsesTo(text: string, expected: Table): boolean {
  try {
    return stringifySorted(flattenTable(parse(text))) === stringifySorted(flattenTable(expected));
  } catch {
    return false;
  }
}

/** Maps each dotted path to its value, so that an empty table equals a missing one. */
export function flattenTable(table: Table, prefix = ''): Table {
  const isTable = (value: unknown): value is Table => Object.prototype.toString.call(value) === '[object Object]';
  const parts = Object.entries(table).map(([name, value]) =>
    isTable(value) ? flattenTable(value, `${prefix}${name}.`) : { [prefix + name]: value },
  );
  return Object.assign({}, ...parts);
}

function parseTomlFile(file: string, text: string): Table {
  try {
    return parse(text);
  } catch (cause) {
    throw new HcomError(
      `cannot read ${file}, so it was not changed. Fix it with: hcom config --edit\n${getErrorMessage(cause)}`,
    );
  }
}
