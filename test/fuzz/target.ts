import { runInThisContext } from 'node:vm';

/** One parser to fuzz. */
export interface FuzzTarget {
  name: string;
  /** Valid inputs, which the fuzzer mutates and lengthens. */
  samples: string[];
  /** Tokens that are significant to this parser. */
  words?: string[];
  /** Throws if the parser crashes or violates an invariant. */
  parse(text: string): unknown;
  /** Whether `error` is a legitimate rejection of invalid input. */
  isExpectedError?(error: Error): boolean;
}

/** Far above the time of any linear pass. It only stops a parser that would run for minutes. */
const defaultTimeoutMs = 20_000;

/** Calls `parse(text)` through `vm`, whose `timeout` is the only way to interrupt a backtracking regular expression. */
export async function runTarget({ parse, isExpectedError }: FuzzTarget, text: string, timeout = defaultTimeoutMs) {
  globalThis.fuzzed = () => parse(text);
  try {
    await runInThisContext('fuzzed()', { timeout });
  } catch (error) {
    if (!isExpectedError?.(error)) throw error;
  }
}
