import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult, LocalCommand } from '../../core/runtime/command-result.ts';
import { logError } from '../../core/runtime/log.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { runCapturedCommand } from './captured-command.ts';

/** Runs the services' tasks and logs their errors, so that a failed task does not crash the daemon. */
export class TaskScheduler implements Daemon {
  readonly runtime: RuntimeContext;
  readonly #shutdownController = new AbortController();
  readonly #keepAliveConditions: (() => boolean)[] = [];
  readonly signal: AbortSignal = this.#shutdownController.signal;

  constructor(runtime: RuntimeContext) {
    this.runtime = runtime;
    setMaxListeners(0, this.signal);
  }

  onChange(task: () => unknown, delayMs = 0): void {
    let isRunning = false;
    let isStale = false;
    const scheduleRun = async (): Promise<void> => {
      isStale = true;
      if (isRunning) return;
      isRunning = true;
      while (isStale) {
        if (delayMs > 0) await sleep(delayMs);
        isStale = false;
        await this.#runAndLogErrors(task);
      }
      isRunning = false;
    };
    this.runtime.changeNotifier.subscribe(scheduleRun);
    void scheduleRun();
  }

  runEvery(intervalMs: number, task: () => unknown): void {
    setInterval(() => this.runInBackground(task), intervalMs);
  }

  runInBackground(task: () => unknown): void {
    void this.#runAndLogErrors(task);
  }

  runCommand(command: LocalCommand): Promise<CommandResult> {
    return runCapturedCommand(this.runtime, command);
  }

  keepAliveWhile(condition: () => boolean): void {
    this.#keepAliveConditions.push(condition);
  }

  isInUse(): boolean {
    return this.#keepAliveConditions.some((condition) => condition());
  }

  stop(): void {
    this.#shutdownController.abort();
  }

  async #runAndLogErrors(task: () => unknown): Promise<void> {
    try {
      if (!this.signal.aborted) await task();
    } catch (error) {
      if (!this.signal.aborted) logError(this.runtime.paths, 'hub', error);
    }
  }
}
