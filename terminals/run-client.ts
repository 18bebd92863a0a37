import { constants, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Environment } from '../src/lib/process/environment.ts';
import { runProcess } from '../src/lib/process/run-process.ts';
import { responseTimeoutMs, TerminalTimeoutError } from './errors.ts';

export interface ClientResult {
  readonly isOk: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a terminal's CLI with only `env`, so that the caller's environment cannot leak into a server or a pane. */
export async function runClient(
  binary: string,
  args: readonly string[],
  env: Environment,
  input?: string,
): Promise<ClientResult> {
  const { exitCode, isTimedOut, stdout, stderr } = await runProcess(binary, args, {
    env,
    cwd: '/',
    input,
    timeoutMs: responseTimeoutMs,
  });
  if (isTimedOut) throw new TerminalTimeoutError(basename(binary));
  return { isOk: exitCode === 0, stdout, stderr };
}

/** Writes `text` to `tty` as program output. The text is dropped if the tty is closed or its buffer is full. */
export function writeToTty(tty: string, text: string): Promise<void> {
  return writeFile(tty, text, { flag: constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK }).catch(() => {});
}
