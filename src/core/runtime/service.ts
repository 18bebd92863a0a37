import type { CommandResult, LocalCommand } from './command-result.ts';
import type { RuntimeContext } from './runtime-context.ts';

type Task = () => unknown;

/** The daemon's API for services. If a task throws, the error is logged and the task stays scheduled. */
export interface Daemon {
  readonly runtime: RuntimeContext;
  /** Aborts when the daemon shuts down. */
  readonly signal: AbortSignal;
  /** Runs `task` now and after each database change, never concurrently with itself. `delayMs` coalesces bursts. */
  onChange(task: Task, delayMs?: number): void;
  runEvery(intervalMs: number, task: Task): void;
  runInBackground(task: Task): void;
  /** Runs an hcom command and collects its result. */
  runCommand(command: LocalCommand): Promise<CommandResult>;
  /** Prevents an idle shutdown while `isNeeded` returns true. */
  keepAliveWhile(isNeeded: () => boolean): void;
}

/** A background service in the daemon. All of its state must be recoverable from the database. */
export type Service = (daemon: Daemon) => unknown;
