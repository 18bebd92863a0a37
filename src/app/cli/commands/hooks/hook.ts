import { findCli } from '../../../../../hooks/index.ts';
import { handleHook } from '../../../../core/hook-calls/handle-hook.ts';
import { logError } from '../../../../core/runtime/log.ts';
import { getErrorMessage } from '../../../../lib/errors.ts';
import { hookSteps } from '../../../composition/hook-steps.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

const maxPayloadBytes = 32 * 1024 * 1024;

/** Running agents have this command line in their hook settings, so it must not change. */
export const command: Command = {
  usage: ['hook CLI'],
  summary: "Handle an agent CLI's hook call, with its payload on stdin",
  examples: ['hcom hook claude < payload.json'],

  async run(context, { operands: [name = ''] }) {
    let exitCode = 0;
    try {
      const cli = findCli(name);
      if (!cli?.hooks) throw new Error(`hcom has no hooks for '${name}'`);
      const payload = await context.readStdin(maxPayloadBytes + 1);
      if (payload.length > maxPayloadBytes) throw new Error(`its payload is over ${maxPayloadBytes} bytes`);
      await handleHook(
        context.runtime,
        cli,
        JSON.parse(payload.toString()),
        context,
        async (reply) => {
          if (!reply.stdout && !reply.stderr && !reply.exitCode) return context.releaseCaller?.();
          await context.writeAndFlush({ ...reply, exitCode: reply.exitCode ?? 0 });
          exitCode = reply.exitCode ?? 0;
        },
        hookSteps,
      );
    } catch (error) {
      reportHookError(context, name, error);
    }
    return exitCode;
  },
};

/** Prints and logs `error` without failing: some CLIs deny the tool call when its hook exits non-zero. */
function reportHookError(context: CommandContext, name: string, error: unknown): void {
  context.writeStderr(`hcom: this hook call was ignored: ${getErrorMessage(error)}\n`);
  try {
    logError(context.runtime.paths, `hook ${name}`, error);
  } catch {
    // The state directory is unusable; the error is already on stderr.
  }
}
