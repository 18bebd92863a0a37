import { buildSharedEnvironment } from '../../core/launch/environment.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { buildDaemonEnvironment } from '../../core/runtime/start-daemon.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import { ensurePrivateDirectory, readText } from '../../lib/fs/files.ts';
import type { Environment } from '../../lib/process/environment.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import { createFailedHookResult, parseHookOutput, tryParseJsonObject, type UserHookResult } from './hook-result.ts';
import { buildCommandPayload, buildCommandVariables, buildScriptPayload, buildWebhookPayload } from './payloads.ts';
import { type ProgramSpec, runProgram } from './run-program.ts';
import { getHookWorkingDirectory, ScriptTrustChecker } from './script-trust.ts';
import type { TriggerEvent } from './trigger-event.ts';
import type { CommandHook, ScriptHook, UserHook } from './user-hook.ts';
import { callWebhook } from './webhook.ts';

/** The exit code with which hooks written for other programs deny a prompt. */
const blockingExitCode = 2;

/** Runs one user hook. Never throws: any error becomes a `failed` result. */
export async function runUserHook(
  runtime: RuntimeContext,
  userHook: UserHook,
  triggerEvent: TriggerEvent,
): Promise<UserHookResult> {
  try {
    const hookResult =
      userHook.kind === 'webhook'
        ? parseHookOutput(await callWebhook(userHook, buildWebhookPayload(userHook, triggerEvent)))
        : await runLocally(runtime, userHook, triggerEvent);
    const isInvalidModification =
      hookResult.result === 'modify' && triggerEvent.trigger === 'pre_tool' && !tryParseJsonObject(hookResult.text);
    return isInvalidModification
      ? createFailedHookResult("what follows modify must be the tool's arguments as a JSON object")
      : hookResult;
  } catch (error) {
    return createFailedHookResult(getErrorMessage(error));
  }
}

async function runLocally(
  runtime: RuntimeContext,
  userHook: ScriptHook | CommandHook,
  triggerEvent: TriggerEvent,
): Promise<UserHookResult> {
  const errorMessage = new ScriptTrustChecker(runtime.paths, triggerEvent.fields.working_dir).findError(userHook);
  if (errorMessage) return createFailedHookResult(errorMessage);
  const { stdout, stderr, exitCode, error } = await runProgram(buildProgramSpec(runtime, userHook, triggerEvent));
  const hookResult = parseHookOutput(stdout);
  if (!error || hookResult.result === 'deny') return hookResult;
  if (triggerEvent.trigger === 'user_prompt_submit' && exitCode === blockingExitCode) {
    return { result: 'deny', text: (stderr || stdout).trim() };
  }
  const hasCrlf =
    userHook.kind === 'script' && userHook.interpreter === 'bash' && readText(userHook.path)?.includes('\r\n');
  const cause = hasCrlf
    ? 'the script has Windows line endings. Save it with LF'
    : toSingleLine(stderr.slice(-400), 400);
  return createFailedHookResult(cause ? `${error}: ${cause}` : error);
}

function buildProgramSpec(
  runtime: RuntimeContext,
  userHook: ScriptHook | CommandHook,
  triggerEvent: TriggerEvent,
): ProgramSpec {
  const cwd = getHookWorkingDirectory(userHook, triggerEvent.fields.working_dir);
  const env = buildHookEnvironment(runtime);
  const common = { cwd, timeoutMs: userHook.timeoutMs, temporaryDirectory: ensurePrivateDirectory(runtime.paths.run) };
  if (userHook.kind === 'script') {
    return {
      ...common,
      argv: [userHook.interpreter, userHook.path],
      env,
      input: `${JSON.stringify(buildScriptPayload(triggerEvent))}\n`,
    };
  }
  return {
    ...common,
    argv: ['/bin/sh', '-c', userHook.command],
    env: { ...env, ...buildCommandVariables(triggerEvent, cwd) },
    input: `${JSON.stringify(buildCommandPayload(triggerEvent))}\n`,
  };
}

/** The daemon's minimal environment plus the `env` file, whether or not this process is the daemon. */
function buildHookEnvironment(runtime: RuntimeContext): Environment {
  return {
    ...buildSharedEnvironment(runtime, buildDaemonEnvironment(runtime.paths, process.env)),
    // Without this, an hcom command in a script would be attributed to the user.
    HCOM_TOOL: 'hook',
    // Bytecode files next to a script would count as new programs, and invalidate its trust.
    PYTHONDONTWRITEBYTECODE: '1',
  };
}
