import { join } from 'node:path';
import type { ExchangeFormat } from '../common/exchanges.ts';
import { createFileTranscripts, type UsageRecord } from '../common/file-transcripts.ts';
import { listPaths } from '../common/files.ts';
import { asNumber, asObject, asString, type JsonObject } from '../common/json.ts';
import { ToolCallRecorder } from '../common/tool-call-recorder.ts';
import type { Transcripts } from '../transcripts.ts';
import { getConfigDirectory, toolNames } from './names.ts';

const format: ExchangeFormat = {
  name: 'copilot',
  promptPrefixPattern: /^\{"type":"user\.message"/,
  isPrompt: (record) => record.type === 'user.message' && !record.agentId,
  createReader(builder) {
    const tools = new ToolCallRecorder(builder, toolNames);
    return ({ type, timestamp, agentId, data: fields }) => {
      if (agentId) return;
      const data = asObject(fields);
      const content = asString(data.content) ?? '';
      if (type === 'user.message') {
        builder.timestamp = asString(timestamp) ?? '';
        builder.inputs.push(content);
        builder.addHookContext(
          /<system_reminder>\n(<hcom.*?)(?:\n<\/system_rem|$)/s.exec(`${data.transformedContent}`)?.[1] ?? '',
        );
      } else if (type === 'assistant.message' && content) builder.addReply(content);
      else if (type === 'session.error') builder.addError('API', asString(data.message) ?? '');
      else if (type === 'tool.execution_start') tools.start(data.toolCallId, data.toolName, data.arguments);
      else if (type === 'tool.execution_complete') readResult(data, tools);
    };
  },
};

export const transcripts: Transcripts = createFileTranscripts({
  format,
  listPaths: (env) =>
    listPaths(join(getConfigDirectory(env), 'session-state')).map((directory) => join(directory, 'events.jsonl')),
  identify(_path, [header]) {
    const { sessionId, context } = asObject(header?.data);
    return sessionId ? { conversationId: `${sessionId}`, directory: asString(asObject(context).cwd) } : undefined;
  },
  usagePrefixPattern: /^\{"type":"session\.(start|usage_record)"/,
  parseUsageRecord,
});

function readResult({ toolCallId, success, result, error, shellExecution }: JsonObject, tools: ToolCallRecorder): void {
  const text = asString(asObject(error).message ?? asObject(result).content) ?? '';
  const hasFailed = !success || Boolean(asObject(shellExecution).exitCode);
  tools.end(toolCallId, { error: hasFailed && text, hookContext: /from postToolUse hooks:\n(.*)$/s.exec(text)?.[1] });
}

function parseUsageRecord({ type, id, timestamp, agentId, data }: JsonObject): UsageRecord | undefined {
  const { startTime, usage: rawUsage } = asObject(data);
  if (type === 'session.start') return { beganAt: Date.parse(String(startTime)) };
  if (type !== 'session.usage_record') return undefined;
  const { inputTokens, cacheReadTokens, outputTokens, reasoningTokens } = asObject(rawUsage);
  const usage = {
    inputTokens: asNumber(inputTokens),
    cachedTokens: asNumber(cacheReadTokens),
    outputTokens: asNumber(outputTokens),
    reasoningTokens: asNumber(reasoningTokens),
  };
  return { id, at: Date.parse(String(timestamp)), usage, isSubagent: Boolean(agentId) };
}
