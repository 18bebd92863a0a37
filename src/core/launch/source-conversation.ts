import { existsSync } from 'node:fs';
import { type AgentCli, agentClis, findCli } from '../../../hooks/index.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgentByConversation } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import { resolveAgentName, suggestAgentName } from '../agents/lookup.ts';
import { getDisplayName } from '../agents/names.ts';

/** The conversation to resume or fork. */
export interface SourceConversation {
  readonly cli: AgentCli;
  /** Undefined if the conversation belongs to no agent. */
  readonly agent?: Agent;
  /** Undefined if the CLI has saved no transcript, as before the first prompt. */
  readonly conversationId?: string;
  readonly directory?: string;
}

/** `target` is an agent name, or the id or title of a conversation, including one started outside hcom. */
export async function resolveSourceConversation(
  store: Store,
  target: string,
  env: Environment,
): Promise<SourceConversation> {
  const agent = resolveAgentName(store, target.replace(/^@/, '')) ?? findAgentByConversation(store, target);
  if (agent) return getSourceConversation(agent);
  for (const cli of agentClis) {
    const saved = await (await cli.loadTranscripts?.())?.find(target, env);
    if (!saved) continue;
    const { conversationId, directory } = saved;
    const owner = findAgentByConversation(store, conversationId);
    return owner ? getSourceConversation(owner) : { cli, conversationId, directory };
  }
  throw new HcomError(
    `'${target}' is neither an agent's name nor the id or title of a saved conversation.` +
      `${suggestAgentName(store, target)} See: hcom list --stopped`,
  );
}

export function getSourceConversation(agent: Agent): SourceConversation {
  const { name, tool, directory, conversationId, transcriptPath, kind, subagent, executesMessages } = agent;
  const throwNotResumable = (reason: string): never => {
    throw new HcomError(`${getDisplayName(agent)} ${reason}`);
  };
  if (kind === 'remote') throwNotResumable('is on another machine. Run this command there.');
  if (kind === 'subagent') throwNotResumable(`is a subagent. Its conversation belongs to ${subagent?.parent}.`);
  if (tool === 'adhoc') throwNotResumable(`has no conversation. To reclaim its name and mail: hcom start --as ${name}`);
  const cli = findCli(tool);
  if (!cli?.mergeArgs || executesMessages !== undefined) {
    const startCommand = `hcom start --as ${name}${executesMessages ? '' : ' --agent'} -- COMMAND`;
    return throwNotResumable(
      `runs ${tool}, which hcom cannot resume. To restart it with its name and mail: ${startCommand}`,
    );
  }
  const isSaved = transcriptPath === undefined || existsSync(transcriptPath);
  return { cli, agent, directory, conversationId: isSaved ? conversationId : undefined };
}
