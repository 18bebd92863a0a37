import { type Dialect, type Entry, extractTexts, type Json, sendEvents, sendJson, type ToolCall } from './dialect.ts';

export interface ChatTools {
  shell(command: string): ToolCall;
  write(path: string, content: string): ToolCall;
}

/** OpenAI's Chat Completions API, which many CLIs use, each with its own `tools`. */
export const createOpenaiChatDialect = (tools: ChatTools): Dialect => ({
  matchesPath: (path) => path.endsWith('/chat/completions'),

  parseRequest: (body) =>
    body.messages.map(
      ({ role, content }: Json): Entry => ({
        from: role === 'assistant' ? 'model' : role === 'user' || role === 'tool' ? 'input' : 'system',
        text: extractTexts(content).join('\n'),
      }),
    ),

  isAuxiliary: (body, entries) => !body.tools?.length || /^\[SUGGESTION MODE/m.test(entries.at(-1)?.text ?? ''),

  buildToolCall(action) {
    if (action.kind === 'shell') return tools.shell(action.command);
    return action.kind === 'write' ? tools.write(action.path, action.content) : action;
  },

  sendResponse(response, { id, tokens, text, call }, body) {
    const usage = {
      prompt_tokens: tokens.input,
      prompt_tokens_details: { cached_tokens: tokens.cached },
      completion_tokens: tokens.output,
      completion_tokens_details: { reasoning_tokens: tokens.reasoning },
      total_tokens: tokens.input + tokens.output,
    };
    const functionCall = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const tool_calls = call && [{ index: 0, id: `call_${id}`, type: 'function', function: functionCall }];
    const message = { role: 'assistant', content: text, tool_calls };
    const finish_reason = call ? 'tool_calls' : 'stop';
    const buildChunk = (choice: Json) => ({ id: `chat_${id}`, model: body.model, choices: [{ index: 0, ...choice }] });
    if (!body.stream) return sendJson(response, 200, { ...buildChunk({ message, finish_reason }), usage });
    sendEvents(response, [
      buildChunk({ delta: message }),
      { ...buildChunk({ delta: {}, finish_reason }), usage },
      '[DONE]',
    ]);
  },

  sendFailure(response, failure) {
    if (failure.kind === 'error') return sendJson(response, failure.status, { error: { message: 'scripted failure' } });
    sendJson(response, 429, { error: { code: 'insufficient_quota', message: 'You exceeded your current quota.' } });
  },
});
