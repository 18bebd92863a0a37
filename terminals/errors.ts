export const responseTimeoutMs = 5000;

export class TerminalTimeoutError extends Error {
  constructor(terminal: string) {
    super(`${terminal} did not respond within ${responseTimeoutMs / 1000} s. Check that it is not stopped or hung.`);
  }
}

/** The pane, or the whole terminal, no longer exists. */
export class GoneError extends Error {}

export function createPaneGoneError(terminal: string): GoneError {
  return new GoneError(`The ${terminal} pane has been closed.`);
}

/** Returns a `.catch` handler that yields `fallback` for a `GoneError` and rethrows other errors. */
export function recoverIfGone<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof GoneError) return fallback;
    throw error;
  };
}

/** A `.catch` handler for calls that return errors as values. */
export function toError(error: unknown): Error {
  return error instanceof Error ? error : new Error(String(error));
}
