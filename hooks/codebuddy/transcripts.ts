import { basename, join } from 'node:path';
import type { ExchangeFormat } from '../common/exchanges.ts';
import { createFileTranscripts, type UsageRecord } from '../common/file-transcripts.ts';
import { listPaths } from '../common/files.ts';
import {
  asBlocks,
  asNumber,
  asObject,
  asObjectArray,
  asString,
  extractText,
  type JsonObject,
  parseJsonObject,
} from '../common/json.ts';
import { ToolCallRecorder } from '../common/tool-call-recorder.ts';
import type { Transcripts } from '../transcripts.ts';
import { getConfigDirectory, toolNames } from './names.ts';

const format: ExchangeFormat = {
  name: 'codebuddy',
  promptPrefixPattern: /"role":"user"/,
  isPrompt,
  createReader(builder) {
    const tools = new ToolCallRecorder(builder, toolNames);
    return (record) => {
      const { type, role, status, callId } = record;
      const text = extractMessageText(record);
      if (isPrompt(record)) {
        builder.timestamp = new Date(asNumber(record.timestamp)).toJSON() ?? '';
        builder.inputs.push(text);
      } else if (role === 'user') builder.addHookContext(text.replace(/^Stop hook feedback:\n\[.*?\]: /, ''));
      else if (role === 'assistant' && status === 'incomplete') builder.addError('API', text);
      else if (role === 'assistant' && text) builder.addReply(text);
      else if (type === 'function_call') tools.start(callId, record.name, parseJsonObject(`${record.arguments}`));
      else if (type === 'function_call_result') readResult(record, tools);
    };
  },
};

export const transcripts: Transcripts = createFileTranscripts({
  format,
  listPaths: (env) => listPaths(join(getConfigDirectory(env), 'projects')).flatMap((project) => listPaths(project)),
  identify: (path, firstRecords) => ({
    conversationId: basename(path, '.jsonl'),
    directory: asString(firstRecords.find((record) => record.cwd)?.cwd),
  }),
  listSubagentPaths: ({ path }) => listPaths(join(path.replace(/\.jsonl$/, ''), 'subagents')),
  usagePrefixPattern: /"type":"function_call"|"role":"assistant"/,
  parseUsageRecord,
});

function isPrompt(record: JsonObject): boolean {
  if (record.role !== 'user' || asObject(record.providerData).isMeta) return false;
  return !/^$|^<(command-name|local-command-)/.test(extractMessageText(record));
}

function extractMessageText({ content }: JsonObject): string {
  return extractText(asBlocks(content).filter(({ text }) => !asString(text)?.startsWith('<system-reminder')));
}

function readResult({ callId, status, output }: JsonObject, tools: ToolCallRecorder): void {
  const text = extractText([output].flat());
  const hasFailed = status !== 'completed' || /^Exit Code: [1-9]/m.test(text);
  tools.end(callId, {
    error: hasFailed && text,
    hookContext: /"tool-hint">(<hcom.*?)(?:<\/system-reminder>)?$/s.exec(text)?.[1],
  });
}

function parseUsageRecord({ sessionId, providerData }: JsonObject): UsageRecord | undefined {
  const { messageId, usage: rawUsage } = asObject(providerData);
  if (!rawUsage) return undefined;
  const { inputTokens, outputTokens, inputTokensDetails, outputTokensDetails } = asObject(rawUsage);
  const usage = {
    inputTokens: asNumber(inputTokens),
    cachedTokens: asNumber(asObjectArray(inputTokensDetails)[0]?.cached_tokens),
    outputTokens: asNumber(outputTokens),
    reasoningTokens: asNumber(asObjectArray(outputTokensDetails)[0]?.reasoning_tokens),
  };
  // Records that a fork copied from its parent have no `sessionId`.
  return { id: messageId, at: sessionId ? Infinity : -Infinity, usage };
}
