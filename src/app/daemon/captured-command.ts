import type { CommandResult, LocalCommand } from '../../core/runtime/command-result.ts';
import { createFailedResult } from '../../core/runtime/command-result.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { buildDaemonEnvironment } from '../../core/runtime/start-daemon.ts';
import type { CommandContext } from '../cli/context.ts';
import { NeedsOwnProcessError } from '../cli/context.ts';
import { dispatchCommand } from '../cli/dispatch.ts';
import { formatOutputLimitError, formatTimeLimitError, runChildCommand } from '../use-cases/child-command.ts';

/** Runs a command for a caller without a shell: in the daemon if the command allows that, else in a child. */
export async function runCapturedCommand(runtime: RuntimeContext, command: LocalCommand): Promise<CommandResult> {
  const { argv, cwd, env, timeoutSeconds, maxMebibytes } = command;
  const output: { stdout: string; stderr: string; errorMessage?: string } = { stdout: '', stderr: '' };
  const context: CommandContext = {
    ...{ argv, cwd, runtime, pid: process.pid, parentPid: process.pid, requestId: undefined },
    env: { ...buildDaemonEnvironment(runtime.paths, process.env), ...env },
    signal: AbortSignal.timeout(timeoutSeconds * 1000),
    isInDaemon: true,
    isStdinTerminal: false,
    writeStdout(text) {
      output.stdout += text;
    },
    writeStderr(text) {
      output.stderr += text;
    },
    async writeAndFlush({ stdout = '', stderr = '' }) {
      context.writeStdout(stdout);
      context.writeStderr(stderr);
    },
    report(report) {
      if (report.kind === 'error') output.errorMessage = report.message;
    },
    readStdin: async () => Buffer.alloc(0),
    requireOwnProcess() {
      throw new NeedsOwnProcessError();
    },
  };
  try {
    const exitCode = await dispatchCommand(context);
    if (context.signal.aborted) return createFailedResult(formatTimeLimitError(timeoutSeconds));
    const isTooLong = Buffer.byteLength(output.stdout) > maxMebibytes * 2 ** 20;
    return isTooLong ? createFailedResult(formatOutputLimitError(maxMebibytes)) : { ...output, exitCode };
  } catch (error) {
    if (error instanceof NeedsOwnProcessError) return runChildCommand(runtime.paths, command);
    throw error;
  }
}
