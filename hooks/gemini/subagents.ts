import { readHeadOrTail } from '../common/files.ts';
import { asObjectArray, asString, type JsonObject, parseJsonObject } from '../common/json.ts';

const tailBytes = 1 << 18;

/**
 * A subagent's tool calls fire the same hooks as its parent's, but messages delivered there never reach the parent.
 * Only the transcript distinguishes them: while a subagent runs, the parent has an `invoke_agent` call with no result.
 */
export function isSubagentCall({ tool_name, transcript_path }: JsonObject): boolean {
  const path = asString(transcript_path);
  if (tool_name === 'invoke_agent' || !path) return false;
  const latest = readHeadOrTail(path, 'end', tailBytes)
    .split('\n')
    .findLast((line) => line.includes('"type":"gemini"'));
  return asObjectArray(parseJsonObject(latest ?? '').toolCalls).some(
    (call) => call.name === 'invoke_agent' && !call.result,
  );
}
