import { asNumber, asObject } from '../common/json.ts';
import type { Usage } from '../transcripts.ts';

export function parseTokenUsage(usage: unknown): Usage {
  const fields = asObject(usage);
  return {
    inputTokens: asNumber(fields.input_tokens),
    cachedTokens: asNumber(fields.cached_input_tokens),
    outputTokens: asNumber(fields.output_tokens),
    reasoningTokens: asNumber(fields.reasoning_output_tokens),
  };
}
