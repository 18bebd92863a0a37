import type { IncomingMessage, ServerResponse } from 'node:http';
import type { RuntimeContext } from '../../../core/runtime/runtime-context.ts';
import { readAtMost } from '../../../lib/async/read-stream.ts';
import { getErrorMessage } from '../../../lib/errors.ts';

const maxBodyBytes = 32 * 1024 * 1024;

/** An error that is sent to the client with HTTP status `status`. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** One request and its response. */
export class HttpExchange {
  readonly runtime: RuntimeContext;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly url: URL;
  /** Aborts when the response ends or the client disconnects. */
  readonly signal: AbortSignal;
  readonly #isSent: Promise<boolean>;

  constructor(runtime: RuntimeContext, request: IncomingMessage, response: ServerResponse) {
    const abortController = new AbortController();
    this.runtime = runtime;
    this.request = request;
    this.response = response;
    this.url = new URL(`http://hub/${request.url?.slice(1)}`);
    this.signal = abortController.signal;
    this.#isSent = new Promise((resolve) => {
      // 'finish' also fires after a failed write, but then the socket is destroyed.
      response.once('finish', () => resolve(!request.socket.destroyed));
      response.once('close', () => {
        resolve(false);
        abortController.abort('closed');
      });
    });
  }

  getHeader(name: string): string | undefined {
    return this.request.headers[name]?.toString() || undefined;
  }

  /** Rejects unknown and empty parameters, which indicate a typo or an unset shell variable. */
  getQueryParameters(allowedNames: readonly string[]): URLSearchParams {
    for (const [name, value] of this.url.searchParams) {
      if (!allowedNames.includes(name))
        throw new HttpError(400, `unknown query parameter '${name}'. Expected one of: ${allowedNames.join(', ')}.`);
      if (value === '') throw new HttpError(400, `query parameter ${name} is empty. Set a value, or omit it.`);
    }
    return this.url.searchParams;
  }

  async readJsonBody(): Promise<unknown> {
    const readChunks = (): AsyncIterable<Buffer> => this.request.iterator({ destroyOnReturn: false });
    const body = await readAtMost(readChunks(), maxBodyBytes + 1);
    if (body.length > maxBodyBytes) {
      // A client disconnected mid-upload never reads the 413 response, so up to `maxBodyBytes` more is discarded.
      await readAtMost(readChunks(), maxBodyBytes);
      throw new HttpError(413, `the request body exceeds the limit of ${maxBodyBytes} bytes.`);
    }
    try {
      return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body));
    } catch (error) {
      throw new HttpError(400, `the body must be JSON in UTF-8: ${getErrorMessage(error)}`);
    }
  }

  reply(status: number, body: string, type = 'application/json'): void {
    const headers = { 'Content-Type': `${type}; charset=utf-8`, 'Content-Length': Buffer.byteLength(body) };
    this.response.writeHead(status, headers).end(body);
  }

  /** Resolves when the whole response has been written. Rejects if the client disconnects first. */
  async waitUntilSent(): Promise<void> {
    if (!(await this.#isSent)) throw new Error('the HTTP client disconnected');
  }
}
