export interface UserHookResult {
  readonly result: 'ok' | 'warning' | 'deny' | 'modify' | 'failed';
  /** The reason, the warning, the new arguments as JSON, or, with `ok`, any text for the model. */
  readonly text: string;
}

type JsonObject = Readonly<Record<string, unknown>>;

const resultsByKeyword = new Map<string, UserHookResult['result']>([
  ['ok', 'ok'],
  ['allow', 'ok'],
  ['approve', 'ok'],
  ['warning', 'warning'],
  ['warn', 'warning'],
  ['deny', 'deny'],
  ['block', 'deny'],
  ['modify', 'modify'],
]);

/** A JSON object with none of these keys is not a result: it may be an example in a hook's instructions. */
const resultKeys = ['result', 'action', 'decision', 'hookSpecificOutput', 'modified_content', 'message'];

/** Parses a hook's output. The result may follow other lines, and a `deny` on any line takes precedence. */
export function parseHookOutput(output: string): UserHookResult {
  const text = output.trim();
  const wholeResult = parseResultText(text) ?? (tryParseJsonObject(text) && ({ result: 'ok', text: '' } as const));
  const lines = text.split('\n');
  const lineResults = lines.map((line) => parseResultText(line.trim()));
  // A JSON result may span several lines, as jq prints it.
  const trailingText = lines.slice(lines.findLastIndex((line) => /^(\{|modify *: *\{)/i.test(line))).join('\n');
  const trailingResult = parseResultText(trailingText);
  const denial = [wholeResult, trailingResult, ...lineResults].find((hookResult) => hookResult?.result === 'deny');
  return denial ?? wholeResult ?? lineResults.at(-1) ?? trailingResult ?? { result: 'ok', text };
}

export function createFailedHookResult(text: string): UserHookResult {
  return { result: 'failed', text };
}

/** Returns undefined unless `text` is a valid JSON object. */
export function tryParseJsonObject(text: string): JsonObject | undefined {
  try {
    return text.trimStart().startsWith('{') ? (JSON.parse(text) as JsonObject) : undefined;
  } catch {
    return undefined;
  }
}

function parseResultText(text: string): UserHookResult | undefined {
  const fields = tryParseJsonObject(text);
  if (fields) return resultKeys.some((key) => key in fields) ? parseResultObject(fields) : undefined;
  const [, keyword = '', rest = ''] = /^(ok|warn|warning|deny|modify)[ \t]*(?::(.*))?$/is.exec(text) ?? [];
  const result = resultsByKeyword.get(keyword.toLowerCase());
  if (result) return { result, text: rest.trim() };
  // A deny whose reason contains an unescaped quote is invalid JSON, but must not be treated as plain text.
  return /^\{\s*"(result|action|decision)"\s*:\s*"(deny|block)"/i.test(text) ? { result: 'deny', text } : undefined;
}

function parseResultObject(fields: JsonObject): UserHookResult {
  const specific = (fields.hookSpecificOutput ?? {}) as JsonObject;
  const keyword = String(fields.result ?? fields.action ?? fields.decision ?? specific.permissionDecision ?? 'ok');
  const result = resultsByKeyword.get(keyword.toLowerCase());
  if (!result) return createFailedHookResult(`invalid result '${keyword}': expected ok, warning, deny or modify`);
  const content = result === 'modify' || result === 'ok' ? (fields.modified_content ?? fields.args) : undefined;
  const message =
    content ?? fields.message ?? fields.reason ?? specific.permissionDecisionReason ?? specific.additionalContext ?? '';
  return { result, text: typeof message === 'string' ? message : JSON.stringify(message) };
}
