import type { Readable } from 'node:stream';
import stripAnsi from 'strip-ansi';
import { maxBodyBytes } from '../../core/messaging/body.ts';
import { getErrorCode, getErrorMessage } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import { identifyProcess } from '../../lib/process/process-table.ts';
import { terminateTrees } from '../../lib/process/terminate.ts';

export interface WorkerCommandSpec {
  readonly program: string;
  readonly args: readonly string[];
  readonly input: string;
  readonly directory: string;
  readonly env: Environment;
  readonly timeoutMs: number;
}

export interface WorkerCommandResult {
  /** Valid as a message body. */
  readonly text: string;
  readonly hasFailed: boolean;
}

const maxOutputBytes = maxBodyBytes - 200;
const maxErrorCharacters = 4000;
/** A background process started by the command can keep its streams open indefinitely. */
const drainTimeoutMs = 1000;

/** Runs a command until it exits, `timeoutMs` passes or `signal` aborts. Never throws: a failure sets `hasFailed`. */
export async function runWorkerCommand(spec: WorkerCommandSpec, signal: AbortSignal): Promise<WorkerCommandResult> {
  try {
    return await spawnAndWait(spec, signal);
  } catch (error) {
    const isTooLong = getErrorCode(error) === 'E2BIG';
    const reason = isTooLong ? 'the prompt is too long for an argument; attach it as a file' : getErrorMessage(error);
    return { text: `Error: the command could not start: ${reason}.`, hasFailed: true };
  }
}

async function spawnAndWait(
  { program, args, input, directory, env, timeoutMs }: WorkerCommandSpec,
  signal: AbortSignal,
): Promise<WorkerCommandResult> {
  const { execa, waitForExit } = await import('../../lib/process/execa.ts');
  // In its own process group, so that Ctrl-C reaches only the worker and is not reported as a command failure.
  const child = execa(program, args, { cwd: directory, env, input, detached: true, buffer: false });
  const root = child.pid === undefined ? undefined : identifyProcess(child.pid);
  const [stdout, stderr] = [collectHead(child.stdout), collectTail(child.stderr)];

  let termination: Promise<void> | undefined;
  const terminate = (): void => {
    termination ??= terminateTrees(root ? [root] : [], []);
  };
  const timer = setTimeout(terminate, timeoutMs);
  signal.addEventListener('abort', terminate);
  if (signal.aborted) terminate();
  const cancelTermination = (): void => {
    clearTimeout(timer);
    signal.removeEventListener('abort', terminate);
  };
  child.once('exit', cancelTermination);
  await waitForExit(child, drainTimeoutMs).finally(cancelTermination);
  await termination;
  const { exitCode: code, signalCode: exitSignal } = child;
  child.stdout.destroy();
  child.stderr.destroy();

  if (code === 0 && !termination) return { text: stdout() || '(no output)', hasFailed: false };
  const exitDescription = exitSignal ? `was ended by ${exitSignal}` : `exited with code ${code}`;
  const headline = `Error: the command ${termination ? `timed out after ${timeoutMs / 1000}s` : exitDescription}.`;
  const outputTails = [stdout().slice(-maxErrorCharacters), stderr()];
  return { text: [headline, ...outputTails].filter(Boolean).join('\n'), hasFailed: true };
}

function collectHead(stream: Readable): () => string {
  let text = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    if (text.length <= maxOutputBytes) text += chunk;
  });
  return () => {
    const bytes = Buffer.from(text);
    const note = bytes.length > maxOutputBytes ? `\n[the output was cut after ${maxOutputBytes} bytes]` : '';
    return stripControlCharacters(bytes.toString('utf8', 0, maxOutputBytes)) + note;
  };
}

function collectTail(stream: Readable): () => string {
  let text = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    text = (text + chunk).slice(-maxErrorCharacters);
  });
  return () => stripControlCharacters(text);
}

function stripControlCharacters(output: string): string {
  return stripAnsi(output)
    .replace(/[^\P{Cc}\t\r\n]/gu, '')
    .trimEnd();
}
