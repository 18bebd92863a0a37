import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import * as z from 'zod';
import { getErrorMessage } from '../../lib/errors.ts';
import { formatSuggestion } from '../../lib/text/format.ts';
import { batchFormat, commandFormat, type EntryFormat, scriptFormat, webhookFormat } from './entry-formats.ts';
import type { ParsedUserHooks, UserHook, UserHookFile } from './user-hook.ts';

type Table = Record<string, unknown>;

/** The entries of a file, each with its format, and the file-level errors. */
interface FileContents {
  readonly entries: readonly (readonly [EntryFormat, unknown])[];
  readonly errors: readonly string[];
}

const formatsByTomlKey: Readonly<Record<string, EntryFormat>> = {
  hooks: scriptFormat,
  webhooks: webhookFormat,
  async_webhooks: batchFormat,
};

export function parseUserHooks(source: UserHookFile, text: string): ParsedUserHooks {
  const contents = parseContents(source, text);
  const errors = [...contents.errors];
  const userHooks = new Map<string, UserHook>();
  for (const [index, [format, entry]] of contents.entries.entries()) {
    const name = isTable(entry) && typeof entry.name === 'string' ? `'${entry.name}'` : `number ${index + 1}`;
    const userHook = format.parse(entry, source);
    const addError = (errorMessage: string): void => void errors.push(`hook ${name}: ${errorMessage}`);
    if (userHook instanceof z.ZodError) for (const issue of userHook.issues) addError(formatIssue(issue, format));
    else if (userHooks.has(userHook.name)) addError('an earlier hook has this name. Rename one of them');
    else userHooks.set(userHook.name, userHook);
  }
  return {
    userHooks: [...userHooks.values()],
    errors: errors.map((errorMessage) => `${source.path}: ${errorMessage}.`),
  };
}

function parseContents({ path }: UserHookFile, text: string): FileContents {
  try {
    if (text.includes('\0')) throw new Error('it is not UTF-8 text. Save it as UTF-8');
    return path.endsWith('.json') ? parseJsonContents(text) : parseTomlContents(text);
  } catch (error) {
    return {
      entries: [],
      errors: [error instanceof TomlError ? formatTomlError(error, text) : getErrorMessage(error)],
    };
  }
}

function parseTomlContents(text: string): FileContents {
  const document = parseToml(text);
  const entries = Object.entries(formatsByTomlKey).flatMap(([list, format]) =>
    [document[list] ?? []].flat().map((entry) => [format, entry] as const),
  );
  return { entries, errors: listUnknownKeyErrors(Object.keys(document), Object.keys(formatsByTomlKey)) };
}

/** Drops the source excerpt from the library's message, because it may contain a token. */
function formatTomlError({ line, message }: TomlError, text: string): string {
  const invisibleCharacter = /[^\S \t\n\r]|\r(?!$)/.exec(text.split('\n')[line - 1] ?? '')?.[0];
  const code = invisibleCharacter?.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  const cause = code
    ? `it contains the invisible character U+${code}`
    : message.split('\n')[0]?.replace(/^Invalid TOML document: /, '');
  return `line ${line} is not valid TOML: ${cause}`;
}

function parseJsonContents(text: string): FileContents {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(error.error)})`);
  }
  if (!tree) return { entries: [], errors: [] };
  const document: unknown = getNodeValue(tree);
  const shapeError = new Error('expected {"hooks": {NAME: {"event": …, "command": …}}}');
  if (!isTable(document) || !isTable(document.hooks ?? {})) throw shapeError;
  // Read from the syntax tree, since an object would keep only the last of two hooks with the same name.
  const entries = (findNodeAtLocation(tree, ['hooks'])?.children ?? []).map(({ children = [] }) => {
    const [name, entry]: unknown[] = children.map(getNodeValue);
    if (!isTable(entry)) throw shapeError;
    const fields = Object.entries(entry).filter(([, value]) => value !== null);
    return [commandFormat, { ...Object.fromEntries(fields), name }] as const;
  });
  return { entries, errors: listUnknownKeyErrors(Object.keys(document), ['hooks', 'description', '$schema']) };
}

function formatIssue(issue: z.core.$ZodIssue, { keys }: EntryFormat): string {
  if (issue.code === 'unrecognized_keys') return listUnknownKeyErrors(issue.keys, keys).join('. ');
  const isMissing = issue.input === undefined;
  return `${issue.path.join('.') || 'it'} ${isMissing ? 'is missing' : issue.message}`;
}

function listUnknownKeyErrors(actualKeys: readonly string[], knownKeys: readonly string[]): string[] {
  return actualKeys
    .filter((key) => !knownKeys.includes(key))
    .map(
      (key) =>
        `the key '${key}' is unknown.${formatSuggestion(key.toLowerCase(), knownKeys)} Choose from: ${knownKeys.join(', ')}`,
    );
}

function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
