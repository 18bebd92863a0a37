import { type Dialect, type Entry, extractTexts, type Json, sendEvents, sendJson } from './dialect.ts';

const joinParts = (parts: Json[] = []) =>
  extractTexts(parts.map((part) => part.text ?? getFunctionResult(part))).join('\n');
const getFunctionResult = ({ functionResponse }: Json) =>
  functionResponse?.response.output ?? functionResponse?.response.error;

/** Google's Gemini API, with Gemini CLI's tools. Turns are streamed; auxiliary requests are not. */
export const geminiContent: Dialect = {
  matchesPath: (path) => /:(streamG|g)enerateContent$/.test(path),

  parseRequest: (body) => [
    { from: 'system', text: joinParts(body.systemInstruction?.parts) },
    ...body.contents.map(
      ({ role, parts }: Json): Entry => ({ from: role === 'model' ? 'model' : 'input', text: joinParts(parts) }),
    ),
  ],

  isAuxiliary: (body) => !body.tools?.length,

  buildToolCall(action) {
    if (action.kind === 'shell') return { name: 'run_shell_command', input: { command: action.command } };
    if (action.kind === 'tool') return action;
    return { name: 'write_file', input: { file_path: action.path, content: action.content } };
  },

  sendResponse(response, { tokens, text, call }) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
    const reply = {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: tokens.input,
        cachedContentTokenCount: tokens.cached,
        candidatesTokenCount: tokens.output - tokens.reasoning,
        thoughtsTokenCount: tokens.reasoning,
        totalTokenCount: tokens.input + tokens.output,
      },
    };
    if (response.req.url?.includes(':stream')) sendEvents(response, [reply]);
    else sendJson(response, 200, reply);
  },

  sendFailure(response, failure) {
    const error =
      failure.kind === 'error'
        ? { code: failure.status, message: 'scripted failure' }
        : { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'You exceeded your current quota.' };
    sendJson(response, error.code, { error });
  },
};
