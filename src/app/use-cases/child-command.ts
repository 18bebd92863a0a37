import type { CommandReport, CommandResult } from '../../core/runtime/command-result.ts';
import { createFailedResult } from '../../core/runtime/command-result.ts';
import { getProgramPath } from '../../core/runtime/package.ts';
import type { Paths } from '../../core/runtime/paths.ts';
import { buildDaemonEnvironment } from '../../core/runtime/start-daemon.ts';
import type { Environment } from '../../lib/process/environment.ts';

export interface ChildCommand {
  readonly argv: readonly string[];
  readonly cwd: string;
  /** Added to the variables that the daemon has. */
  readonly env: Environment;
  readonly timeoutSeconds?: number;
  readonly maxMebibytes?: number;
  /** Gives it a session of its own, so that it finishes even if this process's terminal closes. */
  readonly isDetached?: boolean;
  onLaunched?(names: readonly string[]): void;
}

export interface LaunchInput {
  readonly cli: string;
  readonly count: number;
  readonly prompt?: string;
  readonly tag?: string;
  readonly dir?: string;
  readonly headless?: boolean;
}

/** Runs `hcom ARGV` in a process of its own, which sends its reports over IPC. It never rejects. */
export async function runChildCommand(paths: Paths, command: ChildCommand): Promise<CommandResult> {
  const { argv, cwd, env, timeoutSeconds, maxMebibytes = 16, isDetached, onLaunched } = command;
  const { execa } = await import('../../lib/process/execa.ts');
  const subprocess = execa(process.execPath, [getProgramPath('main'), ...argv], {
    cwd,
    env: { ...buildDaemonEnvironment(paths, process.env), ...env },
    extendEnv: false,
    stdin: 'ignore',
    ipc: true,
    detached: isDetached,
    cleanup: false,
    timeout: timeoutSeconds && timeoutSeconds * 1000,
    maxBuffer: maxMebibytes * 2 ** 20,
    stripFinalNewline: false,
    reject: false,
  });
  let errorMessage: string | undefined;
  subprocess.on('message', (report: CommandReport) => {
    if (report.kind === 'error') errorMessage = report.message;
    else onLaunched?.(report.names);
  });
  const { exitCode, stdout, stderr, isMaxBuffer, timedOut, signal, code } = await subprocess;
  if (isMaxBuffer) return createFailedResult(formatOutputLimitError(maxMebibytes));
  if (timedOut) return createFailedResult(formatTimeLimitError(timeoutSeconds));
  if (exitCode === undefined) return createFailedResult(`the command failed (${signal ?? code}) in ${cwd}.`);
  return { exitCode, stdout, stderr, errorMessage };
}

export function formatTimeLimitError(timeoutSeconds: number | undefined): string {
  return `the command timed out after ${timeoutSeconds} seconds.`;
}

export function formatOutputLimitError(maxMebibytes: number): string {
  return `the output is over the limit of ${maxMebibytes} MiB. Ask for less.`;
}

/** A launch needs its caller's whole environment, so it always runs as a command of its own. */
export function buildLaunchArgv({ cli, count, prompt, ...options }: LaunchInput): string[] {
  return [String(count), cli, '--no-run-here', ...toOptionArgs({ 'hcom-prompt': prompt, ...options })];
}

/** Formats each defined option as one argument, so that no value can be read as an option. */
export function toOptionArgs(options: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    if (value === undefined || typeof value === 'boolean') return value ? `--${name}` : [];
    return `--${name}=${value}`;
  });
}
