import type { Usage } from '../../../hooks/index.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { type AgentUsage, readAgentUsage, sumUsage } from './usage.ts';

export interface UsageReport {
  readonly agents: readonly { readonly agent: Agent; readonly usage: AgentUsage }[];
  readonly tags: readonly { readonly tag: string; readonly usage: Usage }[];
  readonly total: Usage;
}

/** Omits agents without a conversation. Calls `onSkip` for each agent whose transcript is unreadable. */
export async function buildUsageReport(
  runtime: RuntimeContext,
  selectedAgents: readonly Agent[],
  onSkip: (agent: Agent, error: unknown) => void,
): Promise<UsageReport> {
  const agents: { agent: Agent; usage: AgentUsage }[] = [];
  for (const agent of selectedAgents) {
    const usage = await readAgentUsage(runtime, agent).catch((error) => void onSkip(agent, error));
    if (usage) agents.push({ agent, usage });
  }
  const sumRows = (rows: UsageReport['agents']): Usage => sumUsage(rows.map(({ usage }) => usage));
  const tags = [...new Set(agents.flatMap(({ agent }) => agent.tag ?? []))].map((tag) => ({
    tag,
    usage: sumRows(agents.filter(({ agent }) => agent.tag === tag)),
  }));
  return { agents, tags, total: sumRows(agents) };
}
