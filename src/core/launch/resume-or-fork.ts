import { existsSync } from 'node:fs';
import { join as joinWords } from 'shlex';
import { HcomError } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { Launch } from '../../store/agent-record.ts';
import { getDisplayName } from '../agents/names.ts';
import { areLaunchArgsTrusted } from '../agents/saved-args.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { isStateExposed } from '../runtime/trust.ts';
import { getLaunchDefaults } from './launch-defaults.ts';
import type { LaunchPlan } from './plan.ts';
import type { SourceConversation } from './source-conversation.ts';

/** The user's overrides. An omitted field keeps the source agent's value. */
export interface ResumeOrForkRequest
  extends Partial<Pick<LaunchPlan, 'tag' | 'directory' | 'prompt' | 'systemPrompt'>> {
  readonly isFork: boolean;
  readonly args: readonly string[];
}

export type ResumeOrForkPlan = Omit<LaunchPlan, 'terminal' | 'batchId'>;

/** Builds the plan that resumes or forks `source`. Calls `warn` for anything that cannot be restored. */
export function planResumeOrFork(
  runtime: RuntimeContext,
  source: SourceConversation,
  request: ResumeOrForkRequest,
  env: Environment,
  warn: (text: string) => void,
): ResumeOrForkPlan {
  const { cli, agent, conversationId } = source;
  const { isFork } = request;
  const defaults = getLaunchDefaults(runtime, cli, env);
  const directory = request.directory ?? requireSourceDirectory(source);
  if (agent && conversationId === undefined) {
    const missingMessage = `${cli.label} has no saved conversation for ${getDisplayName(agent)}`;
    if (isFork)
      throw new HcomError(`${missingMessage}, so there is nothing to fork. Launch another with: hcom ${cli.name}`);
    if (agent.stoppedAt) warn(`${missingMessage}, so it starts a new one.`);
  }
  const savedLaunch = getTrustedLaunch(runtime, source, warn);
  const launchArgs = savedLaunch?.args ?? defaults.args;
  const session = agent && conversationId !== undefined && { ...agent, isTrusted: !isStateExposed(runtime.paths) };
  const savedArgs = (session && cli.applySessionSettings?.(launchArgs, session)) || launchArgs;
  return {
    cli,
    count: 1,
    name: isFork ? undefined : agent?.name,
    sourceAgent: agent,
    history: conversationId === undefined ? undefined : { conversationId, isFork },
    configEnv: conversationId === undefined ? undefined : savedLaunch?.configEnv,
    directory,
    tag: request.tag ?? (agent ? agent.tag : runtime.config.getString('tag', { env }) || undefined),
    args: cli.mergeArgs?.(savedArgs, request.args) ?? request.args,
    prompt: request.prompt,
    systemPrompt: request.systemPrompt ?? (agent?.launch ?? defaults).systemPrompt,
  };
}

function requireSourceDirectory({ agent, directory }: SourceConversation): string {
  if (directory !== undefined && existsSync(directory)) return directory;
  const ownerName = agent ? getDisplayName(agent) : 'that conversation';
  const reason = directory === undefined ? 'is unknown' : `does not exist (${directory})`;
  throw new HcomError(`the working directory of ${ownerName} ${reason}. Pass another with --dir.`);
}

function getTrustedLaunch(
  { paths }: RuntimeContext,
  { agent }: SourceConversation,
  warn: (text: string) => void,
): Launch | undefined {
  if (!agent?.launch || areLaunchArgsTrusted(paths, agent)) return agent?.launch;
  warn(
    `The arguments saved for ${getDisplayName(agent)} differ from those that hcom launched it with, and were ignored. ` +
      `To use them, pass them explicitly: ${JSON.stringify(joinWords([...agent.launch.args]))}`,
  );
  return undefined;
}
