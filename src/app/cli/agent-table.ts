import { getDisplayName } from '../../core/agents/names.ts';
import { type AgentOverview, describeStatus, statusIcons } from '../../core/lifecycle/overview.ts';
import { formatAge, toSingleLine } from '../../lib/text/format.ts';
import { formatTable } from '../../lib/text/table.ts';
import type { Agent } from '../../store/agent-record.ts';

export interface AgentTableOptions {
  readonly isVerbose?: boolean;
  /** The caller's base name. */
  readonly callerName?: string;
  /** Returns the prefix of an agent's row, such as the branches of a tree. */
  readonly getRowPrefix?: (agent: Agent) => string;
}

/** Formats one row per agent, followed by its delivery blocker and, with `isVerbose`, its details. */
export function formatAgentTable(
  overviews: readonly AgentOverview[],
  { isVerbose, callerName, getRowPrefix }: AgentTableOptions = {},
): string {
  const now = Date.now();
  const rows = overviews.map(({ agent, unreadCount }) => [
    `${getRowPrefix?.(agent) ?? ''}${statusIcons[agent.status.value]} ${getDisplayName(agent)}${agent.name === callerName ? ' (you)' : ''}`,
    toSingleLine(agent.tool, 20),
    formatAge(now - agent.statusAt).padStart(3),
    describeStatus(agent) + (unreadCount > 0 ? `  [${unreadCount} unread]` : ''),
  ]);
  const lines = formatTable(rows).split('\n');
  const blocks = overviews.flatMap(({ agent, blocker }, index) => [
    lines[index],
    ...(blocker ? [`    mail waiting ${formatAge(now - blocker.since)}: ${blocker.explanation}`] : []),
    ...(isVerbose ? [formatAgentDetails(agent).trimEnd()] : []),
  ]);
  return `${blocks.join('\n')}\n`;
}

function formatAgentDetails(agent: Agent): string {
  const fields = {
    directory: agent.directory,
    pane: agent.pane && `${agent.pane.terminal} ${agent.pane.id}${agent.launch?.isHeadless ? ' (headless)' : ''}`,
    pid: agent.process?.pid,
    'spawned by': agent.spawner,
    model: agent.model,
    effort: agent.effort,
    permissions: agent.permissionMode,
    conversation: agent.conversationId,
    transcript: agent.transcriptPath,
  };
  return formatTable(
    Object.entries(fields).flatMap(([label, value]) =>
      value ? [[`    ${label}`, toSingleLine(String(value), 500)]] : [],
    ),
  );
}
