import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorCode } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import { runProcess } from '../../lib/process/run-process.ts';

export interface ProgramSpec {
  readonly argv: readonly [string, ...string[]];
  readonly cwd: string;
  readonly env: Environment;
  readonly input: string;
  readonly timeoutMs: number;
  /** A private directory for the files that back stdin, stdout and stderr. */
  readonly temporaryDirectory: string;
}

interface ProgramResult {
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode?: number;
  /** Undefined if the program exited with code 0 within the limits. */
  readonly error?: string;
}

const maxOutputBytes = 4 * 1024 * 1024;
const outputCheckIntervalMs = 50;

/**
 * Runs a user's program. Its streams are files because Node's pipes are sockets: `</dev/stdin` and `>/dev/stderr` fail
 * on those, and a background process started by the program would keep them open.
 */
export async function runProgram(spec: ProgramSpec): Promise<ProgramResult> {
  const streams = [
    openAnonymousFile(spec.temporaryDirectory, 'wx+'),
    openAnonymousFile(spec.temporaryDirectory, 'ax+'),
    openAnonymousFile(spec.temporaryDirectory, 'ax+'),
  ] as const;
  const [stdin, stdout, stderr] = streams;
  try {
    writeSync(stdin, spec.input, 0);
    return { ...(await spawnAndWait(spec, streams)), stdout: readOutput(stdout), stderr: readOutput(stderr) };
  } finally {
    for (const stream of streams) closeSync(stream);
  }
}

async function spawnAndWait(
  { argv: [program, ...args], cwd, env, timeoutMs }: ProgramSpec,
  streams: readonly number[],
): Promise<Pick<ProgramResult, 'exitCode' | 'error'>> {
  const isOverOutputLimit = (): boolean => streams.slice(1).some((stream) => fstatSync(stream).size > maxOutputBytes);
  const outputLimit = new AbortController();
  const outputTimer = setInterval(() => isOverOutputLimit() && outputLimit.abort(), outputCheckIntervalMs);
  try {
    const options = { cwd, env, timeoutMs, stdio: streams, isDetached: true, signal: outputLimit.signal };
    const { exitCode, signal, isTimedOut } = await runProcess(program, args, options);
    if (isTimedOut) return { error: `it timed out after ${timeoutMs / 1000}s` };
    if (isOverOutputLimit())
      return { exitCode: exitCode ?? undefined, error: `it printed over ${maxOutputBytes} bytes` };
    const error = exitCode === 0 ? undefined : `it ended with ${signal ?? `code ${exitCode}`}`;
    return { exitCode: exitCode ?? undefined, error };
  } catch (error) {
    return { error: `cannot start ${program} in ${cwd} (${getErrorCode(error)})` };
  } finally {
    clearInterval(outputTimer);
  }
}

function openAnonymousFile(directory: string, flags: string): number {
  const path = join(directory, randomUUID());
  const file = openSync(path, flags, 0o600);
  unlinkSync(path);
  return file;
}

function readOutput(file: number): string {
  const bytes = Buffer.alloc(Math.min(fstatSync(file).size, maxOutputBytes));
  readSync(file, bytes, 0, bytes.length, 0);
  return new TextDecoder().decode(bytes);
}
