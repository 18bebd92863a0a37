import type { HookReply } from '../../../hooks/index.ts';
import type { CallerProcess } from '../../core/agents/caller.ts';
import type { CommandReport } from '../../core/runtime/command-result.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';

/**
 * A command's streams and state. The daemon and a standalone process each implement it, so a command runs in either.
 */
export interface CommandContext extends CallerProcess {
  readonly argv: readonly string[];
  /** Opened on first use. */
  readonly runtime: RuntimeContext;
  /** The idempotency key: unchanged when the shim retries the command after the daemon dies. */
  readonly requestId: string | undefined;
  /** Aborts when the caller disconnects or is interrupted. */
  readonly signal: AbortSignal;
  readonly isInDaemon?: boolean;
  readonly isStdinTerminal: boolean;
  writeStdout(text: string): void;
  writeStderr(text: string): void;
  /** Set when the caller is an hcom process that needs structured results as well as the output. */
  report?(report: CommandReport): void;
  /**
   * Writes `output`, and resolves once the caller's streams have accepted it. With an `exitCode` it is the final
   * output: the caller may exit at once, and does not retry the command if the daemon then dies.
   */
  writeAndFlush(output: HookReply): Promise<void>;
  /** Whether stdout is `/dev/null`. */
  isStdoutDiscarded?(): Promise<boolean>;
  /** Reads at most `maxBytes` bytes. */
  readStdin(maxBytes: number): Promise<Buffer>;
  /** Lets the caller exit with code 0 while the command continues in the background. */
  releaseCaller?(): void;
  /** In the daemon, throws so that the command restarts in its own process. Call it before any side effect. */
  requireOwnProcess(): void;
  /** Arranges for the shim to `exec` `argv` in the caller's terminal, and returns the exit code that triggers that. */
  readonly execInCaller?: (argv: readonly string[]) => number;
}

export class NeedsOwnProcessError extends Error {}
