import { type Dialect, type Entry, extractTexts, type Json, sendEvents, sendJson } from './dialect.ts';

/** OpenAI's Responses API, with Codex's tools. A call whose `input` is a string is a free-form (custom) tool call. */
export const openaiResponses: Dialect = {
  matchesPath: (path) => path.endsWith('/responses'),

  parseRequest(body) {
    // Compaction keeps old prompts and drops their responses. Treat them as `system`, or their scripts would restart.
    const summaryIndex = body.input.findLastIndex((item: Json) =>
      /^Another language model started/.test(extractTexts(item)[0]),
    );
    const entries = body.input.map((item: Json, index: number): Entry => {
      const isModelOutput = item.role === 'assistant' || item.type?.endsWith('_call');
      return {
        from: isModelOutput ? 'model' : index < summaryIndex ? 'system' : 'input',
        text: extractTexts(item).join('\n'),
      };
    });
    return [{ from: 'system', text: body.instructions ?? '' }, ...entries];
  },

  isAuxiliary: (body, entries) =>
    Boolean(body.text?.format) || /CONTEXT CHECKPOINT COMPACTION/.test(entries.at(-1)?.text ?? ''),

  buildToolCall(action) {
    if (action.kind === 'tool') return action;
    if (action.kind === 'write') {
      const lines = action.content.replace(/\n$/, '').replace(/^/gm, '+');
      return { name: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${action.path}\n${lines}\n*** End Patch\n` };
    }
    const escalation = { sandbox_permissions: 'require_escalated', justification: 'May I?' };
    return { name: 'exec_command', input: { cmd: action.command, ...(action.needsApproval && escalation) } };
  },

  sendResponse(response, { id, tokens, text, call }) {
    const usage = {
      input_tokens: tokens.input,
      input_tokens_details: { cached_tokens: tokens.cached },
      output_tokens: tokens.output,
      output_tokens_details: { reasoning_tokens: tokens.reasoning },
      total_tokens: tokens.input + tokens.output,
    };
    const item = call
      ? { call_id: `call_${id}`, ...parseToolName(call.name), ...buildCallArguments(call.input) }
      : { type: 'message', role: 'assistant', id: `msg_${id}`, content: [{ type: 'output_text', text }] };
    sendEvents(response, [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ]);
  },

  sendFailure(response, failure) {
    if (failure.kind === 'error') return sendJson(response, failure.status, { error: { message: 'scripted failure' } });
    sendJson(response, 429, { error: { type: 'usage_limit_reached', message: 'The usage limit has been reached' } });
  },
};

function buildCallArguments(input: unknown) {
  return typeof input === 'string'
    ? { type: 'custom_tool_call', input }
    : { type: 'function_call', arguments: JSON.stringify(input) };
}

/** `fullName` may include a namespace: `collaboration.spawn_agent`. */
function parseToolName(fullName: string) {
  const [name, namespace] = fullName.split('.').reverse();
  return { name, namespace };
}
