import type { HookEvent } from './hook-event.ts';
import type { Usage } from './transcripts.ts';

/**
 * A CLI's non-interactive mode, in which one process runs one turn. Each turn's arguments go through `prepareLaunch`,
 * so hooks still deliver instructions and messages.
 */
export interface PrintMode {
  /** Whether the user's `args` select this mode. */
  isRequested(args: readonly string[]): boolean;
  /** Returns `args` with JSON stream output enabled. */
  buildFirstTurnArgs(args: readonly string[]): string[];
  /** Like `buildFirstTurnArgs`, without the prompt. `prepareLaunch` then adds `history` and the new `prompt`. */
  buildNextTurnArgs(args: readonly string[]): string[];
  /**
   * Creates a line parser for the stdout of one process. Unknown and non-JSON lines yield no events. `previousUsage` is
   * the conversation's usage before this turn, needed because CLIs report some figures as running totals.
   */
  createReader(directory: string, previousUsage?: Usage): (line: string) => PrintOutput;
}

export interface PrintOutput {
  /** The same events as hooks produce, with `contextLimit` 0. A failed turn may be reported only here. */
  readonly events: readonly HookEvent[];
  /** The usage of the whole turn, reported once at its end. */
  readonly usage?: Usage;
}
