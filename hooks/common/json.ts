/** Unvalidated JSON from a CLI, read field by field: a schema is too slow for hooks, and CLIs often add fields. */
export type JsonObject = Readonly<Record<string, unknown>>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function asObjectArray(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.map(asObject) : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asNumber(value: unknown): number {
  return typeof value === 'number' ? value : 0;
}

/** Returns {} if `line` is not a JSON object, for example when it is corrupt or truncated. */
export function parseJsonObject(line: string): JsonObject {
  try {
    return asObject(JSON.parse(line));
  } catch {
    return {};
  }
}

/** Normalizes message `content`, which is a string or an array of blocks. */
export function asBlocks(content: unknown): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asObjectArray(content);
}

export function extractText(content: unknown): string {
  return asBlocks(content)
    .flatMap((block) => asString(block.text) ?? [])
    .join('\n');
}
