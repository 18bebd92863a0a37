import { type ExchangeBuilder, type ExchangeFormat, toAdditionDiff } from '../common/exchanges.ts';
import { asObject, asObjectArray, asString, extractText, type JsonObject } from '../common/json.ts';
import { ToolCallRecorder } from '../common/tool-call-recorder.ts';
import { unwrapWakePrompt } from './file-watch-wake.ts';
import { getContentBlocks } from './message.ts';
import { toolNames } from './names.ts';

const nonPromptPattern = /^(<command-name>|<local-command-|<bash-std|\[Request interrupted)/;
const peerMessagePattern = /^Another Claude session sent a message:\n(.*)\n\nThis came from another Claude session/s;

export const exchangeFormat: ExchangeFormat = {
  name: 'claude',
  promptPrefixPattern: /"role": ?"user"(?!, ?"content": ?\[\{"(tool_use_id|type": ?"tool_result)")/,
  isPrompt,
  createReader(builder) {
    const tools = new ToolCallRecorder(builder, toolNames);
    return (record) => {
      if (record.isSidechain) return;
      if (isPrompt(record)) {
        builder.timestamp = asString(record.timestamp) ?? '';
        builder.inputs.push(extractPromptText(extractText(getContentBlocks(record))));
      } else if (record.type === 'attachment') readAttachment(asObject(record.attachment), builder);
      else if (record.type === 'assistant') readReply(record, builder, tools);
      else if (record.type === 'user') {
        builder.wasInterrupted ||= extractText(getContentBlocks(record)).startsWith('[Request interrupted');
        readResults(record, tools);
      }
    };
  },
};

function isPrompt(record: JsonObject): boolean {
  if (record.type !== 'user' || record.isSidechain || record.isCompactSummary) return false;
  if (record.isMeta && asObject(record.origin).kind !== 'peer') return false;
  const blocks = getContentBlocks(record);
  return (
    blocks.length > 0 &&
    !blocks.some((block) => block.type === 'tool_result') &&
    !nonPromptPattern.test(extractText(blocks))
  );
}

function extractPromptText(text: string): string {
  return unwrapWakePrompt(peerMessagePattern.exec(text)?.[1] ?? text);
}

function readAttachment({ type, prompt, content, hookEvent }: JsonObject, builder: ExchangeBuilder): void {
  if (type === 'queued_command') builder.inputs.push(extractPromptText(extractText(prompt)));
  if (type === 'hook_additional_context' && hookEvent !== 'SessionStart') {
    for (const text of [content].flat()) builder.addHookContext(asString(text) ?? '');
  }
}

function readReply(record: JsonObject, builder: ExchangeBuilder, tools: ToolCallRecorder): void {
  for (const { type, text, id, name, input } of getContentBlocks(record)) {
    if (type === 'text' && record.isApiErrorMessage) builder.addError('API', asString(text) ?? '');
    else if (type === 'text') builder.addReply(asString(text) ?? '');
    else if (type === 'tool_use') tools.start(id, name, input);
  }
}

function readResults(record: JsonObject, tools: ToolCallRecorder): void {
  const diff = extractDiff(asObject(record.toolUseResult));
  for (const { tool_use_id, is_error, content } of getContentBlocks(record)) {
    tools.end(tool_use_id, { error: is_error === true && extractText(content), diff });
  }
}

function extractDiff({ type, content, structuredPatch }: JsonObject): string {
  if (type === 'create') return toAdditionDiff(asString(content) ?? '');
  return asObjectArray(structuredPatch)
    .flatMap((hunk) => hunk.lines)
    .join('\n');
}
