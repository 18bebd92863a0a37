// For calls that an agent or a tool call waits for, and for code that runs inside an agent CLI. execa would add 20 ms
// to the first call and 1 to 3 ms to each. Everything else uses execa.ts.
import { type StdioOptions, spawn } from 'node:child_process';
import type { Environment } from './environment.ts';

export interface ProcessOptions {
  readonly timeoutMs: number;
  readonly cwd?: string;
  /** The whole environment. By default, this process's. */
  readonly env?: Environment;
  readonly input?: string;
  /** File descriptors for stdin, stdout and stderr, in place of pipes. */
  readonly stdio?: readonly number[];
  /** Starts it in a process group of its own, all of which a timeout or an abort kills. */
  readonly isDetached?: boolean;
  readonly signal?: AbortSignal;
  /** The signal that a timeout or an abort sends. By default SIGKILL. */
  readonly killSignal?: NodeJS.Signals;
}

export interface ProcessResult {
  /** Null if a signal ended it. */
  readonly exitCode: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly isTimedOut: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Rejects only if `program` cannot be started. */
export function runProcess(program: string, args: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const { timeoutMs, cwd, env, input, stdio = [input === undefined ? 'ignore' : 'pipe'], isDetached, signal } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env, stdio: [...stdio] as StdioOptions, detached: isDetached });
    const result = { stdout: '', stderr: '', isTimedOut: false };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.setEncoding('utf8').on('data', (text: string) => {
        result[name] += text;
      });
    }
    const kill = (): void => {
      const { killSignal = 'SIGKILL' } = options;
      if (child.pid && isDetached) sendSignal(-child.pid, killSignal);
      else child.kill(killSignal);
      // A tmux client passes its pipes to the server, so killing it does not close them.
      for (const stream of child.stdio) stream?.destroy();
    };
    const timer = setTimeout(() => {
      result.isTimedOut = true;
      kill();
    }, timeoutMs);
    signal?.addEventListener('abort', kill);
    child.on('error', reject).on('close', (exitCode, exitSignal) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', kill);
      resolve({ ...result, exitCode, signal: exitSignal });
    });
    // A program that fails early never reads its input, and its exit code says why.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Ignores a process that has just exited or that belongs to another user. A negative `pid` is a process group. */
export function sendSignal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // ESRCH or EPERM.
  }
}

/** Returns the stdout of a program that must exit with 0. */
export async function readProcessOutput(
  program: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<string> {
  const { exitCode, signal, isTimedOut, stdout, stderr } = await runProcess(program, args, options);
  if (exitCode === 0) return stdout;
  const outcome = isTimedOut ? `timed out after ${options.timeoutMs} ms` : `ended with ${signal ?? `code ${exitCode}`}`;
  throw new Error(`${program} ${args[0]} ${outcome}: ${stderr.trim()}`);
}
