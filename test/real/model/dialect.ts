import type { ServerResponse } from 'node:http';
import type { Failure, ToolAction } from './script.ts';

// biome-ignore lint/suspicious/noExplicitAny: request bodies are each vendor's own JSON
export type Json = any;

/** One model API. For a CLI that uses it with other tools, spread the dialect and replace `buildToolCall`. */
export interface Dialect {
  /** Whether `path` is this API's endpoint for a model call. */
  matchesPath(path: string): boolean;
  /** The system prompt and conversation, oldest first. Each of the model's responses is one entry. */
  parseRequest(body: Json): Entry[];
  /** Whether the request is the CLI's own, such as for a title or a summary. Such a request runs no script. */
  isAuxiliary(body: Json, entries: Entry[]): boolean;
  buildToolCall(action: ToolAction, body: Json): ToolCall;
  sendResponse(response: ServerResponse, modelResponse: ModelResponse, body: Json): void;
  sendFailure(response: ServerResponse, failure: Failure): void;
}

/** Script tokens are searched for in `input` entries: prompts, hook context and tool results. */
export type Entry = { from: 'system' | 'input' | 'model'; text: string };
export type ToolCall = { name: string; input: unknown };
export type ModelResponse = { id: string; tokens: Tokens } & (
  | { text: string; call?: never }
  | { call: ToolCall; text?: never }
);
/** `input` includes `cached`, and `output` includes `reasoning`. */
export type Tokens = { input: number; cached: number; output: number; reasoning: number };

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** Sends a complete stream of server-sent events. An object's `type` is its event name; a string is sent verbatim. */
export function sendEvents(response: ServerResponse, events: Json[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}

/** Extracts the texts from a string or from nested arrays of content blocks. */
export function extractTexts(content: Json): string[] {
  if (typeof content === 'string') return [content];
  if (Array.isArray(content)) return content.flatMap(extractTexts);
  return content ? extractTexts(content.text ?? content.content ?? content.output ?? content.encrypted_content) : [];
}
