import { type ExchangeBuilder, type ExchangeFormat, toAdditionDiff } from '../common/exchanges.ts';
import { asObject, asString, extractText, type JsonObject } from '../common/json.ts';

export const exchangeFormat: ExchangeFormat = {
  name: 'codex',
  promptPrefixPattern: /"type": ?"UserMessage"/,
  isPrompt: (record) => getCompletedItem(record).type === 'UserMessage',
  createReader(builder) {
    // Records between the end of the turn and the next prompt, such as instructions, belong to no exchange.
    let hasEnded = false;
    return (record) => {
      if (hasEnded) return;
      const payload = asObject(record.payload);
      builder.timestamp ||= asString(record.timestamp) ?? '';
      if (payload.role === 'developer') builder.addHookContext(extractText(payload.content));
      readItem(getCompletedItem(record), builder);
      if (payload.type === 'task_complete' && payload.error) builder.addError('API', getErrorMessage(payload.error));
      hasEnded = payload.type === 'task_complete' || payload.type === 'turn_aborted';
    };
  },
};

function getCompletedItem(record: JsonObject): JsonObject {
  const { type, item } = asObject(record.payload);
  return type === 'item_completed' ? asObject(item) : {};
}

function readItem(item: JsonObject, builder: ExchangeBuilder): void {
  const addTool = (name: string, details: { file?: string; command?: string }, output: unknown): void => {
    const isError = item.status !== 'completed';
    builder.tools.push({ name, isError, ...details });
    builder.endedOnError = false;
    if (isError) builder.addError(name, asString(output) || String(item.status));
  };
  if (item.type === 'UserMessage') builder.inputs.push(extractText(item.content));
  if (item.type === 'HookPrompt') builder.addHookContext(extractText(item.fragments));
  if (item.type === 'AgentMessage') builder.addReply(extractText(item.content));
  if (item.type === 'McpToolCall') addTool(`mcp__${item.server}__${item.tool}`, {}, getErrorMessage(item.error));
  // The command line is the last argument of `bash -lc LINE`.
  if (item.type === 'CommandExecution')
    addTool('Bash', { command: asString([item.command].flat().at(-1)) }, item.aggregated_output);
  if (item.type !== 'FileChange') return;
  for (const [file, change] of Object.entries(asObject(item.changes))) {
    addTool('apply_patch', { file }, item.stderr);
    if (item.status === 'completed') builder.edits.push({ file, diff: buildDiff(asObject(change)) });
  }
}

function buildDiff({ type, content, unified_diff }: JsonObject): string {
  const addition = toAdditionDiff(asString(content) ?? '');
  return asString(unified_diff) ?? (type === 'delete' ? addition.replace(/^\+/gm, '-') : addition);
}

function getErrorMessage(error: unknown): string {
  return asString(asObject(error).message) ?? '';
}
