import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { waitUntil } from '../../support/wait-until.ts';
import { type Dialect, type Entry, type Json, sendJson, type Tokens } from './dialect.ts';
import { type CompiledStep, findScript, replyText } from './script.ts';

export interface ModelRequest {
  /** A `performance.now()` value. */
  receivedAt: number;
  dialect: Dialect;
  body: Json;
  entries: Entry[];
  /** The text of all system and input entries, without the model's own output. */
  text: string;
  isAuxiliary: boolean;
  /** The usage that the response reported. Undefined before the response, and for a failure. */
  tokens?: Tokens;
}

const tokensPerResponse: Tokens = { input: 100, cached: 40, output: 20, reasoning: 5 };
const defaultStep: CompiledStep = { pauses: [], action: replyText('ok') };

/** A model API on loopback that runs scripts and records every request. */
export class ScriptedModel {
  url = '';
  requests: ModelRequest[] = [];
  #dialects: Dialect[];
  #attempts = new Map<CompiledStep, string[][]>();
  #server = createServer((request, response) =>
    this.#serve(request, response).catch((error) => sendJson(response, 400, { error: { message: String(error) } })),
  );

  constructor(dialects: Dialect[]) {
    this.#dialects = dialects;
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** The requests of agents' turns, without auxiliary requests. */
  get turns() {
    return this.requests.filter((request) => !request.isAuxiliary);
  }

  /** Finds the first request in `turns` that contains all of `texts`. */
  findRequest(...texts: string[]) {
    return this.turns.find((request) => texts.every((text) => request.text.includes(text)));
  }

  /** Waits for a request in `turns` that contains all of `texts`. */
  waitForRequest(...texts: string[]) {
    const describe = () => `Waited for ${texts.join(' and ')}. Last request:\n${this.turns.at(-1)?.text.slice(-1500)}`;
    return waitUntil(() => this.findRequest(...texts), { describe });
  }

  /** Sums the tokens reported for `requests`. */
  sumTokens(requests = this.turns): Tokens {
    const sum = (kind: keyof Tokens) => requests.reduce((total, request) => total + (request.tokens?.[kind] ?? 0), 0);
    return { input: sum('input'), cached: sum('cached'), output: sum('output'), reasoning: sum('reasoning') };
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse) {
    const path = new URL(incoming.url ?? '', this.url).pathname;
    const dialect = this.#dialects.find((candidate) => candidate.matchesPath(path));
    if (!dialect || incoming.method !== 'POST') return sendJson(response, 404, {});
    const body = await json(incoming);
    const receivedAt = performance.now();
    const entries = dialect.parseRequest(body);
    const text = entries.flatMap((entry) => (entry.from === 'model' ? [] : entry.text)).join('\n');
    const request: ModelRequest = {
      receivedAt,
      dialect,
      body,
      entries,
      text,
      isAuxiliary: dialect.isAuxiliary(body, entries),
    };
    const id = String(this.requests.push(request));

    const { pauses, action } = request.isAuxiliary ? defaultStep : this.#getNextStep(entries);
    for (const pause of pauses) await pause.wait();
    if (response.destroyed) return;
    if (action.kind === 'error' || action.kind === 'usage-limit') return dialect.sendFailure(response, action);
    request.tokens = tokensPerResponse;
    const content = action.kind === 'say' ? { text: action.text } : { call: dialect.buildToolCall(action, body) };
    dialect.sendResponse(response, { id, tokens: request.tokens, ...content }, body);
  }

  /** Indexes the newest script by the number of model responses after it, so that several agents can run one script. */
  #getNextStep(entries: Entry[]): CompiledStep {
    const start = entries.findLastIndex((entry) => entry.from === 'input' && findScript(entry.text));
    if (start < 0) return defaultStep;
    const responseCount = entries.slice(start).filter((entry) => entry.from === 'model').length;
    const step = findScript(entries[start].text)?.[responseCount];
    return step && !this.#isAbandoned(step, entries) ? step : defaultStep;
  }

  /** A failed or interrupted step leaves no response. An identical retry repeats it; a request with new input skips it. */
  #isAbandoned(step: CompiledStep, entries: Entry[]) {
    const inputs = entries.filter((entry) => entry.from === 'input').map((entry) => entry.text);
    const inputText = inputs.join('');
    const earlier = this.#attempts.get(step) ?? [];
    this.#attempts.set(step, [...earlier, inputs]);
    const isExtended = (texts: string[]) =>
      texts.join('') !== inputText && texts.every((text) => inputText.includes(text.trim()));
    // CodeBuddy rewrites the input of a failed turn, so there only a message's label shows what is new.
    const labels = inputText.match(/ #\d+\] /g) ?? [];
    const hasNewMessage = (texts: string[]) => labels.some((label) => !texts.join('').includes(label));
    return earlier.some((texts) => isExtended(texts) || (step.action.kind === 'error' && hasNewMessage(texts)));
  }
}
