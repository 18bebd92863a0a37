import type { Usage } from '../transcripts.ts';

export const emptyUsage: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, reasoningTokens: 0 };

export function addTokens(left: Usage, right: Usage, sign: 1 | -1 = 1): Usage {
  return {
    inputTokens: left.inputTokens + sign * right.inputTokens,
    cachedTokens: left.cachedTokens + sign * right.cachedTokens,
    outputTokens: left.outputTokens + sign * right.outputTokens,
    reasoningTokens: left.reasoningTokens + sign * right.reasoningTokens,
  };
}

/** Returns the context size after `request`, or undefined if it used no tokens. */
export function getContextTokens(request: Usage): number | undefined {
  return request.inputTokens + request.outputTokens || undefined;
}
