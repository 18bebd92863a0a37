/** A delay that grows by `factor` each time that it is taken, from `initialMs` up to `maxMs`. */
export class Backoff {
  readonly #initialMs: number;
  readonly #maxMs: number;
  readonly #factor: number;
  #delayMs: number;

  constructor({
    initialMs,
    maxMs = Number.POSITIVE_INFINITY,
    factor = 2,
  }: { initialMs: number; maxMs?: number; factor?: number }) {
    this.#initialMs = initialMs;
    this.#maxMs = maxMs;
    this.#factor = factor;
    this.#delayMs = initialMs;
  }

  /** Whether the next delay is the initial one. */
  get isReset(): boolean {
    return this.#delayMs === this.#initialMs;
  }

  takeDelayMs(): number {
    const delayMs = this.#delayMs;
    this.#delayMs = Math.min(delayMs * this.#factor, this.#maxMs);
    return delayMs;
  }

  /** Lowers the next delay to at most `delayMs`. */
  reset(delayMs = this.#initialMs): void {
    this.#delayMs = Math.min(this.#delayMs, delayMs);
  }
}
