// Adds and removes list entries in a user's JSON settings.
import { rmSync } from 'node:fs';
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { readIfPresent, stripByteOrderMark, writeFileIfChanged } from './files.ts';
import { asObject, type JsonObject, parseJsonObject } from './json.ts';
import { parseSettings, readSettings, saveSettings } from './settings-file.ts';

/** Stored in `UndoRecord.added`, so the property names are a stored format. */
export interface SettingsEntry {
  /** The key path of the list. */
  readonly list: readonly string[];
  readonly value: unknown;
  /** A substring that identifies this entry in the serialized list item, even after the user has edited it. */
  readonly sign: string;
}

/** Stored as JSON. While the file's text equals `after`, restoring `before` undoes our edits byte for byte. */
interface UndoRecord {
  readonly before?: string;
  readonly after?: string;
  readonly added?: readonly SettingsEntry[];
}

export function hasEntries(path: string, entries: readonly SettingsEntry[]): boolean {
  const settings = parseSettings(readSettings(path), path);
  return entries.every((entry) => findEntryIndex(entry, settings) >= 0);
}

/** Also removes entries that an earlier call added and `entries` lacks. Returns whether the file changed. */
export function addEntries(path: string, entries: readonly SettingsEntry[], undoRecordPath: string): boolean {
  const current = readSettings(path);
  const undoRecord: UndoRecord = parseJsonObject(readIfPresent(undoRecordPath) ?? '');
  const previousEntries = undoRecord.added ?? [];
  const stale = previousEntries.filter(({ sign }) => !entries.some((entry) => entry.sign === sign));
  const settings = parseSettings(current, path);
  const missing = entries.filter((entry) => findEntryIndex(entry, settings) < 0);
  if (missing.length + stale.length === 0) return false;
  const before = restoreOriginalText(path, current, undoRecord, []);
  let after = deleteEntries(stale, current?.trim() ? current : '{}\n', path);
  for (const { list, value } of missing) after = editJson(after, [...list, -1], value, path);
  // With duplicate keys, `modify` edits the first but a CLI reads the last.
  const shadowedEntry = missing.find((entry) => findEntryIndex(entry, parseSettings(after, path)) < 0);
  if (shadowedEntry)
    throw new Error(
      `${path} has a duplicate key in ${shadowedEntry.list.join('.')}. Merge the duplicates, then try again`,
    );
  writeFileIfChanged(
    undoRecordPath,
    JSON.stringify({
      before,
      after,
      added: [...previousEntries.filter((entry) => !stale.includes(entry)), ...missing],
    }),
  );
  saveSettings(path, after);
  return true;
}

/** Removes what `addEntries` added, and `entries` regardless of who added them. Returns whether the file changed. */
export function removeEntries(path: string, entries: readonly SettingsEntry[], undoRecordPath: string): boolean {
  const current = readSettings(path);
  const before = restoreOriginalText(path, current, parseJsonObject(readIfPresent(undoRecordPath) ?? ''), entries);
  if (before !== current) saveSettings(path, before);
  rmSync(undoRecordPath, { force: true });
  return before !== current;
}

/** Returns `current` without our recorded additions and without `entries`, preserving the user's later edits. */
function restoreOriginalText(
  path: string,
  current: string | undefined,
  undoRecord: UndoRecord,
  entries: readonly SettingsEntry[],
): string | undefined {
  const text =
    current !== undefined && current === undoRecord.after
      ? undoRecord.before
      : current && deleteEntries(undoRecord.added ?? [], current, path);
  return text && deleteEntries(entries, text, path);
}

function deleteEntries(entries: readonly SettingsEntry[], original: string, path: string): string {
  let text = original;
  for (const entry of entries) {
    const settings = parseSettings(text, path);
    const jsonPath: JSONPath = [...entry.list, findEntryIndex(entry, settings)];
    if (jsonPath.at(-1) === -1) continue;
    // Also delete any enclosing list or object that would become empty.
    while (jsonPath.length > 1 && Object.keys(getNestedValue(jsonPath.slice(0, -1), settings) as object).length === 1)
      jsonPath.pop();
    text = editJson(text, jsonPath, undefined, path);
  }
  return text;
}

function findEntryIndex({ list, sign }: SettingsEntry, settings: JsonObject): number {
  const items = getNestedValue(list, settings);
  return Array.isArray(items) ? items.findIndex((item) => JSON.stringify(item).includes(sign)) : -1;
}

function getNestedValue(keys: readonly (string | number)[], settings: JsonObject): unknown {
  return keys.reduce<unknown>((table, key) => asObject(table)[key], settings);
}

function editJson(text: string, jsonPath: JSONPath, value: unknown, path: string): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  const body = stripByteOrderMark(text);
  try {
    const edits = modify(body, jsonPath, value, value === undefined ? {} : { formattingOptions });
    return text.slice(0, text.length - body.length) + applyEdits(body, edits);
  } catch (cause) {
    throw new Error(`expected a list at ${jsonPath.slice(0, -1).join('.')} in ${path}. Fix it, then try again`, {
      cause,
    });
  }
}
