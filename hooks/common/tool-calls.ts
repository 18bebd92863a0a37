import { resolve } from 'node:path';
import type { ToolCall } from '../hook-event.ts';
import { asObject, asString } from './json.ts';

/** One CLI's names for its shell tools and file-editing tools. */
export interface ToolNames {
  readonly shells: readonly string[];
  readonly editors: readonly string[];
}

export function createToolCall(
  names: ToolNames,
  id: unknown,
  name: string,
  input: unknown,
  directory: string,
): ToolCall {
  return {
    id: asString(id),
    name,
    input,
    command: names.shells.includes(name) ? asString(asObject(input).command) : undefined,
    writes: names.editors.includes(name) ? listInputFiles(input).map((file) => resolve(directory, file)) : [],
  };
}

/** Lists the file named in a tool's `input`, or the files that its patch changes. */
export function listInputFiles(input: unknown): string[] {
  const { file_path, filePath, path, notebook_path } = asObject(input);
  const file = asString(file_path ?? filePath ?? path ?? notebook_path);
  if (file) return [file];
  const headers = findPatch(input)?.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm) ?? [];
  return [...headers].map(([, headerPath = '']) => headerPath.trim());
}

/** GPT models edit with a patch, which is `input` itself or one of its fields. */
export function findPatch(input: unknown): string | undefined {
  const texts = [input, ...Object.values(asObject(input))].flatMap((value) => asString(value) ?? []);
  return texts.find((text) => text.includes('*** Begin Patch'));
}
