import { validateTag } from '../../core/launch/plan.ts';
import { type InProcessAgentOptions, withInProcessAgent } from '../../core/lifecycle/in-process-agent.ts';
import { isSandboxed } from '../../core/runtime/start-daemon.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { CommandContext } from './context.ts';

/** Runs an in-process agent in the foreground. Termination by a signal or by hcom counts as success. */
export async function runForegroundAgent(
  context: CommandContext,
  role: InProcessAgentOptions,
  serve: (agent: Agent) => Promise<void>,
): Promise<number> {
  const { runtime, env, signal } = context;
  if (isSandboxed(env)) {
    throw new HcomError(`a ${role.tool} cannot run inside a sandbox. Run this command with approval, outside it.`);
  }
  validateTag(role.tag);
  try {
    await withInProcessAgent(runtime.store, role, serve);
  } catch (error) {
    if (error !== signal.reason) throw error;
  }
  context.writeStdout(`The ${role.tool} ${role.name} has stopped.\n`);
  return 0;
}
