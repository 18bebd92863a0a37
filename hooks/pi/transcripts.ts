import { join } from 'node:path';
import type { ExchangeFormat } from '../common/exchanges.ts';
import { createFileTranscripts, type UsageRecord } from '../common/file-transcripts.ts';
import { listPaths } from '../common/files.ts';
import { asBlocks, asNumber, asObject, asString, extractText, type JsonObject } from '../common/json.ts';
import { ToolCallRecorder } from '../common/tool-call-recorder.ts';
import type { Transcripts } from '../transcripts.ts';
import { getConfigDirectory, toolNames } from './names.ts';

const format: ExchangeFormat = {
  name: 'pi',
  promptPrefixPattern: /"role":"user"/,
  isPrompt: (record) => asObject(record.message).role === 'user',
  createReader(builder) {
    const tools = new ToolCallRecorder(builder, toolNames);
    return (record) => {
      const { role, content, toolCallId, isError, stopReason, errorMessage } = asObject(record.message);
      const [blocks, text] = [asBlocks(content), extractText(content)];
      if (record.customType === 'hcom') builder.addHookContext(extractText(record.content));
      if (role === 'user') {
        builder.timestamp = asString(record.timestamp) ?? '';
        builder.inputs.push(text);
      } else if (role === 'toolResult') {
        tools.end(toolCallId, { error: isError === true && text, hookContext: asString(blocks.slice(1).at(-1)?.text) });
      } else if (role === 'assistant') {
        if (text) builder.addReply(text);
        for (const block of blocks) if (block.type === 'toolCall') tools.start(block.id, block.name, block.arguments);
        if (stopReason === 'error') builder.addError('API', asString(errorMessage) ?? '');
      }
    };
  },
};

export const transcripts: Transcripts = createFileTranscripts({
  format,
  listPaths: (env) =>
    listPaths(env.PI_CODING_AGENT_SESSION_DIR || join(getConfigDirectory(env), 'sessions'), { recursive: true }),
  identify: (_path, [header]) =>
    header?.type === 'session' ? { conversationId: `${header.id}`, directory: asString(header.cwd) } : undefined,
  usagePrefixPattern: /^\{"type":"(session|usage)"|"role":"assistant"/,
  parseUsageRecord,
});

function parseUsageRecord(record: JsonObject): UsageRecord | undefined {
  const timestamp = Date.parse(String(record.timestamp));
  if (record.type === 'session') return { beganAt: timestamp };
  const rawUsage = asObject(record.message).usage ?? record.usage;
  if (!rawUsage) return undefined;
  const { input, output, cacheRead, cacheWrite, reasoning, cost } = asObject(rawUsage);
  const usage = {
    inputTokens: asNumber(input) + asNumber(cacheRead) + asNumber(cacheWrite),
    cachedTokens: asNumber(cacheRead),
    outputTokens: asNumber(output),
    reasoningTokens: asNumber(reasoning),
    costUsd: asNumber(asObject(cost).total),
  };
  return { id: record.id, at: timestamp, usage };
}
