// Parses the API messages in Claude Code's transcripts and JSON stream.
import { asBlocks, asNumber, asObject, type JsonObject } from '../common/json.ts';
import type { Usage } from '../transcripts.ts';

export function getContentBlocks(record: JsonObject): JsonObject[] {
  return asBlocks(asObject(record.message).content);
}

/** The API's `input_tokens` excludes cached tokens, whereas `Usage.inputTokens` includes them. */
export function parseTokenUsage(usage: JsonObject): Usage {
  const cachedTokens = asNumber(usage.cache_read_input_tokens);
  return {
    inputTokens: asNumber(usage.input_tokens) + asNumber(usage.cache_creation_input_tokens) + cachedTokens,
    cachedTokens,
    outputTokens: asNumber(usage.output_tokens),
    reasoningTokens: asNumber(asObject(usage.output_tokens_details).thinking_tokens),
  };
}
