import type { Caller } from '../../core/agents/caller.ts';
import type { OptionSpec } from '../input/option-spec.ts';
import type { CommandContext } from './context.ts';

export interface CommandEntry {
  readonly load: () => Promise<{ command: Command }>;
  /** The command never runs in the daemon: it needs the caller's terminal, full environment or a separate process. */
  readonly needsOwnProcess?: boolean;
}

/** Commands by help heading, then by name. */
export type CommandSections = Readonly<Record<string, Readonly<Record<string, CommandEntry>>>>;

export interface Invocation<Options> {
  readonly options: Options;
  /** The positional arguments before `--`. */
  readonly operands: readonly string[];
  /** The arguments after `--`; undefined if there is no `--`. */
  readonly trailingArgs: readonly string[] | undefined;
  /** The value of `--name`. */
  readonly callerName: string | undefined;
  /** Whether `--go` was passed. */
  readonly isConfirmed: boolean;
  /** Every command, for help and completion. */
  readonly sections: CommandSections;
  /** Throws if `--name` is unknown. */
  getCaller(): Caller;
}

export interface Command<Options = never> {
  /** Each form, without the leading `hcom`. */
  readonly usage: readonly string[];
  readonly summary: string;
  readonly details?: string;
  readonly options?: readonly OptionSpec[];
  readonly examples: readonly string[];
  /** Unlimited if undefined. */
  readonly maxOperands?: number;
  /** Unknown options become operands, to be passed to another program. */
  readonly allowsUnknownOptions?: boolean;
  /** `--help` after the first operand is an operand too. */
  readonly forwardsHelpOption?: boolean;
  /** Returns the exit code. */
  run(context: CommandContext, invocation: Invocation<Options>): number | Promise<number>;
}
