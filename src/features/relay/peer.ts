import { setMaxListeners } from 'node:events';
import { Backoff } from '../../lib/async/backoff.ts';
import { getErrorMessage, HcomError } from '../../lib/errors.ts';
import type { DeviceIdentity } from './membership.ts';
import type { AnyPeerRequest, PeerMessage } from './protocol.ts';

interface PendingRequest {
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: Error) => void;
}

const initialRetryMs = 2000;
const maxRetryMs = 30_000;
/** The slowest assumed throughput. Retries wait for the transfer time at this rate, so they do not congest the link. */
const minBytesPerMs = 5;

let lastRequestId = 0;

/** A connected device. Valid until either its session or ours ends. */
export class Peer implements DeviceIdentity {
  readonly id: string;
  readonly name: string;
  readonly session: string;
  /** Ticks since its last packet. */
  silentTicks = 0;
  /** The total size of unanswered requests. A new request is transferred after them. */
  #bytesInFlight = 0;
  readonly #sendMessage: (message: object) => number;
  readonly #pendingRequests = new Map<number, PendingRequest>();
  readonly #activeRequestIds = new Set<number>();
  readonly #disconnectController = new AbortController();
  /** Aborts when the peer disconnects. */
  readonly signal: AbortSignal = this.#disconnectController.signal;

  /** `sendMessage` sends a message to this peer, and returns the number of bytes sent. */
  constructor({ id, name }: DeviceIdentity, session: string, sendMessage: (message: object) => number) {
    this.id = id;
    this.name = name;
    this.session = session;
    this.#sendMessage = sendMessage;
    setMaxListeners(0, this.signal);
  }

  /** Retries until a response arrives or the peer disconnects, so the remote handler must be idempotent. */
  async sendRequest(request: AnyPeerRequest): Promise<unknown> {
    this.signal.throwIfAborted();
    const id = ++lastRequestId;
    let timer: NodeJS.Timeout | undefined;
    let bytes = 0;
    const backoff = new Backoff({ initialMs: initialRetryMs, maxMs: maxRetryMs });
    const sendAttempt = (): void => {
      const size = this.#sendMessage({ kind: 'ask', id, request });
      this.#bytesInFlight += size - bytes;
      bytes = size;
      const transferMs = this.#bytesInFlight / minBytesPerMs;
      timer = setTimeout(sendAttempt, backoff.takeDelayMs() + transferMs);
    };
    try {
      return await new Promise((resolve, reject) => {
        this.#pendingRequests.set(id, { resolve, reject });
        sendAttempt();
      });
    } finally {
      clearTimeout(timer);
      this.#bytesInFlight -= bytes;
      this.#pendingRequests.delete(id);
    }
  }

  handleResponse({ id, answer, error }: Extract<PeerMessage, { kind: 'answer' }>): void {
    const pending = this.#pendingRequests.get(id);
    if (error === undefined) pending?.resolve(answer);
    else pending?.reject(new HcomError(error));
  }

  /**
   * Responds with the result or error of `handle`. Ignores a retry of `id` until the response's transfer time has
   * passed.
   */
  async serveRequest(id: number, handle: () => unknown): Promise<void> {
    if (this.#activeRequestIds.has(id)) return;
    this.#activeRequestIds.add(id);
    let size: number;
    try {
      size = this.#sendMessage({ kind: 'answer', id, answer: await handle() });
    } catch (error) {
      size = this.#sendMessage({ kind: 'answer', id, error: getErrorMessage(error) });
    }
    setTimeout(() => this.#activeRequestIds.delete(id), size / minBytesPerMs).unref();
  }

  disconnect(): void {
    this.#disconnectController.abort(new HcomError(`the link to ${this.name} was lost.`));
    for (const { reject } of this.#pendingRequests.values()) reject(this.signal.reason);
  }
}
