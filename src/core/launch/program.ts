import { join } from 'node:path';
import type { PreparedLaunch } from '../../../hooks/index.ts';
import type { Program } from '../../../terminals/index.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { Agent } from '../../store/agent-record.ts';
import { getDisplayName } from '../agents/names.ts';
import { recordPreparedLaunch } from '../agents/transitions.ts';
import { enqueueNotice } from '../messaging/enqueue.ts';
import { getAgentDirectory } from '../runtime/paths.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { buildIdentityEnvironment } from './environment.ts';
import type { LaunchPlan } from './plan.ts';

/** Messaging and read-only commands. `term` is excluded because its permission rule would also allow `term inject`. */
export const approvedCommands: readonly string[] = [
  'send',
  'listen',
  'inbox',
  'receipts',
  'list',
  'events',
  'transcript',
  'tasks',
  'usage',
  'claim',
  'release',
  'claims',
  'bundle',
];

/** Calls the CLI adapter's `prepareLaunch` for a registered agent, and returns the program to run. */
export async function prepareProgram(
  runtime: RuntimeContext,
  agent: Agent,
  plan: LaunchPlan,
  executable: string,
  sharedEnv: Environment,
): Promise<Program> {
  const { paths, config, store } = runtime;
  const directory = (await plan.createAgentDirectory?.(agent)) ?? plan.directory;
  const env = { ...sharedEnv, ...buildIdentityEnvironment(runtime, agent, sharedEnv), PWD: directory };
  const prepared: PreparedLaunch = plan.program
    ? { args: plan.args }
    : await plan.cli.prepareLaunch({
        executable,
        args: plan.args,
        directory,
        env,
        shimPath: paths.shim,
        cliDirectory: ensurePrivateDirectory(join(paths.home, 'clis', plan.cli.name)),
        agentDirectory: ensurePrivateDirectory(getAgentDirectory(paths, agent)),
        approvedCommands: config.getBoolean('auto_approve', { env }) ? approvedCommands : [],
        prompt: plan.prompt,
        systemPrompt: plan.systemPrompt,
        history: plan.history,
      });
  const { adapterState, conversationId, command } = prepared;
  recordPreparedLaunch(store, agent, { directory, adapterState, conversationId, command });
  if (prepared.promptAsMessage) enqueueNotice(store, agent.name, prepared.promptAsMessage, { from: '[hcom-launcher]' });
  return {
    argv: [executable, ...prepared.args],
    directory,
    env: { ...env, ...prepared.env },
    title: getDisplayName(agent),
  };
}
