import { type Dialect, type Entry, extractTexts, type Json, sendEvents, sendJson } from './dialect.ts';

/** Anthropic's Messages API, with Claude Code's tools. */
export const anthropicMessages: Dialect = {
  matchesPath: (path) => path.endsWith('/v1/messages'),

  parseRequest: (body) => [
    { from: 'system', text: extractTexts(body.system).join('\n') },
    ...body.messages.flatMap(({ role, content }: Json): Entry[] =>
      role === 'assistant'
        ? [{ from: 'model', text: extractTexts(content).join('\n') }]
        : extractTexts(content).map((text) => ({ from: 'input', text })),
    ),
  ],

  isAuxiliary: (body, entries) =>
    !body.tools?.length ||
    entries.slice(-3).some(({ text }) => /^\[SUGGESTION MODE|create a detailed summary of/.test(text)),

  buildToolCall(action) {
    if (action.kind === 'shell') return { name: 'Bash', input: { command: action.command } };
    if (action.kind === 'write') return { name: 'Write', input: { file_path: action.path, content: action.content } };
    return action;
  },

  sendResponse(response, { id, tokens, text, call }, body) {
    const usage = {
      input_tokens: tokens.input - tokens.cached,
      cache_read_input_tokens: tokens.cached,
      output_tokens: tokens.output,
      output_tokens_details: { thinking_tokens: tokens.reasoning },
    };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model, usage };
    const block = call
      ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: call.input }
      : { type: 'text', text };
    const stop_reason = call ? 'tool_use' : 'end_turn';
    if (!body.stream) return sendJson(response, 200, { ...message, content: [block], stop_reason });
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
      : { type: 'text_delta', text };
    sendEvents(response, [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: '' }) } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ]);
  },

  sendFailure(response, failure) {
    const [status, error] =
      failure.kind === 'error'
        ? [failure.status, { type: 'api_error', message: 'scripted failure' }]
        : [429, { type: 'rate_limit_error', message: 'This request would exceed your rate limit.' }];
    sendJson(response, status, { type: 'error', error }, { 'x-should-retry': 'false' });
  },
};
