import { dirname, join } from 'node:path';
import type { ExchangeFormat } from '../common/exchanges.ts';
import { createFileTranscripts, type UsageRecord } from '../common/file-transcripts.ts';
import { listPaths, readIfPresent } from '../common/files.ts';
import { asBlocks, asNumber, asObject, asObjectArray, asString, extractText, type JsonObject } from '../common/json.ts';
import { ToolCallRecorder } from '../common/tool-call-recorder.ts';
import type { Transcripts } from '../transcripts.ts';
import { getConfigDirectory, toolNames } from './names.ts';

const format: ExchangeFormat = {
  name: 'gemini',
  promptPrefixPattern: /"type":"user","content":(?!\[\{"functionResponse")/,
  isPrompt,
  createReader(builder) {
    const tools = new ToolCallRecorder(builder, toolNames);
    // Gemini appends a message's record again whenever it changes.
    const seen = new Set<unknown>();
    return (record) => {
      const text = seen.has(record.id) ? '' : extractText(record.content);
      if (text) seen.add(record.id);
      if (text && isPrompt(record)) {
        builder.timestamp = asString(record.timestamp) ?? '';
        builder.inputs.push(extractText(record.displayContent) || text.replace(/\n<hook_context>.*/s, ''));
        builder.addHookContext(extractHookContext(text));
      } else if (text && record.type === 'gemini') builder.addReply(text);
      else if (text && record.type === 'error') builder.addError('API', text);
      for (const call of asObjectArray(record.toolCalls)) readCall(call, tools);
    };
  },
};

export const transcripts: Transcripts = createFileTranscripts({
  format,
  listPaths: (env) =>
    listPaths(join(getConfigDirectory(env), 'tmp')).flatMap((project) => listPaths(join(project, 'chats'))),
  identify(path, [header]) {
    const conversationId = asString(header?.sessionId);
    if (!conversationId) return undefined;
    return { conversationId, directory: readIfPresent(join(dirname(path), '../.project_root'))?.trim() };
  },
  listSubagentPaths: ({ path, conversationId }) => listPaths(join(dirname(path), conversationId)),
  usagePrefixPattern: /^\{"sessionId"|"type":"gemini"/,
  parseUsageRecord,
});

function isPrompt(record: JsonObject): boolean {
  const text = asString(asBlocks(record.content)[0]?.text);
  return record.type === 'user' && text !== undefined && !/^<(session_context|hook_context)>/.test(text);
}

function readCall({ id, name, args, status, result }: JsonObject, tools: ToolCallRecorder): void {
  tools.start(id, name, args);
  if (!result) return;
  const { output, error } = asObject(asObject(asObjectArray(result)[0]?.functionResponse).response);
  const text = asString(error ?? output) ?? '';
  tools.end(id, {
    error: (status !== 'success' || /^Exit Code: [1-9]/m.test(text)) && text,
    hookContext: extractHookContext(text),
  });
}

function extractHookContext(text: string): string {
  const context = /<hook_context>([^<]*)<\/hook_context>$/.exec(text)?.[1] ?? '';
  // Instructions may precede the messages.
  const escaped = /(?:^|\n\n)(&lt;hcom.*)/s.exec(context)?.[1] ?? '';
  return escaped.replaceAll('&lt;', '<').replaceAll('&gt;', '>');
}

function parseUsageRecord({ id, startTime, timestamp, tokens }: JsonObject): UsageRecord | undefined {
  if (startTime) return { beganAt: Date.parse(String(startTime)) };
  if (!tokens) return undefined;
  const { input, output, cached, thoughts } = asObject(tokens);
  const usage = {
    inputTokens: asNumber(input),
    cachedTokens: asNumber(cached),
    outputTokens: asNumber(output) + asNumber(thoughts),
    reasoningTokens: asNumber(thoughts),
  };
  return { id, at: Date.parse(String(timestamp)), usage };
}
