import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Program } from '../../../../terminals/index.ts';
import { getErrorMessage } from '../../../lib/errors.ts';
import { toSingleLine } from '../../../lib/text/format.ts';

const maxStderrTailLength = 1000;
/** A background process started by the program can keep its stdout and stderr open indefinitely. */
const outputDrainTimeoutMs = 1000;

/** Copies the program's output to this process's streams, the agent's log. Returns the message to report on failure. */
export async function runWithLogging(
  { argv, directory, env }: Program,
  onLine: (line: string) => void,
): Promise<string> {
  const [executable = '', ...args] = argv;
  const { execa, waitForExit } = await import('../../../lib/process/execa.ts');
  const child = execa(executable, args, { cwd: directory, env, stdin: 'ignore', buffer: false });
  let stderrTail = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    process.stderr.write(text);
    stderrTail = (stderrTail + text).slice(-maxStderrTailLength);
  });
  const lines = createInterface({ input: child.stdout }).on('line', (line) => {
    process.stdout.write(`${line}\n`);
    try {
      onLine(line);
    } catch (error) {
      // A failure in `onLine`, such as a locked database, must not abort the running turn.
      process.stderr.write(`hcom: ${getErrorMessage(error)}\n`);
    }
  });
  await waitForExit(child, outputDrainTimeoutMs);
  const { exitCode: code, signalCode: signal } = child;
  lines.close();
  // Background processes may still write. Drain the streams so they do not block, and unref them so we can exit.
  for (const stream of [child.stdout, child.stderr]) (stream.resume() as Socket).unref();
  return (
    toSingleLine(stderrTail, maxStderrTailLength) ||
    `it exited with ${signal ?? `exit code ${code}`} and no error output`
  );
}
