import { toSingleLine } from '../../lib/text/format.ts';
import { type Agent, type StatusValue, turnEndHooksContext, usageLimitContext } from '../../store/agent-record.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { summarizeUnreadByRecipient } from '../../store/deliveries.ts';
import type { Store } from '../../store/store.ts';
import { getDisplayName } from '../agents/names.ts';
import { type DeliveryBlocker, getDeliveryBlocker } from '../messaging/delivery-blocker.ts';

/** The data that every agent listing shows. */
export interface AgentOverview {
  readonly agent: Agent;
  readonly unreadCount: number;
  /** Why its unread messages are undelivered, and since when. */
  readonly blocker?: DeliveryBlocker & { readonly since: number };
}

export const statusIcons: Readonly<Record<StatusValue, string>> = {
  launching: '◎',
  listening: '◉',
  active: '▶',
  blocked: '■',
  inactive: '○',
};

export function listAgentOverviews(store: Store, agents: readonly Agent[] = listLiveAgents(store)): AgentOverview[] {
  const mailboxes = summarizeUnreadByRecipient(store);
  return agents.map((agent) => {
    const { count = 0, waitingSince = null } = mailboxes.get(agent.name) ?? {};
    return {
      agent,
      unreadCount: count,
      blocker: waitingSince === null ? undefined : { ...getDeliveryBlocker(agent), since: waitingSince },
    };
  });
}

/** Formats the status for display: `active: Bash npm test`. */
export function describeStatus({ status, deliveryMode, stoppedAt, isPaused, device }: Agent): string {
  const { value, context } = status;
  const detail = toSingleLine(status.detail ?? '', 60);
  if (stoppedAt) return `stopped: ${context.replace('exit:', '').replace('_', ' ')}`;
  if (device && !device.isReachable) return 'unreachable';
  if (isPaused) return 'paused: in a loop of messages';
  if (context === usageLimitContext) return 'blocked: usage limit reached';
  if (value === 'blocked') return `blocked: ${context === 'approval' ? `approval of ${detail}` : detail || context}`;
  if (value === 'inactive' && deliveryMode === 'pull') return 'inactive: between commands';
  if (value !== 'active') return value;
  const activity = context
    .replace(/^(tool|approved):/, '')
    .replace('deliver:', 'mail from ')
    .replace(turnEndHooksContext, 'running its turn-end hooks')
    .replace(/^pty:.*/, 'working');
  return `active: ${toSingleLine(activity, 40)} ${detail}`.trimEnd();
}

/** The fields of `list --json` and `list --format`, sorted by name. */
export function toOverviewJson(
  { agent, unreadCount, blocker }: AgentOverview,
  now = Date.now(),
): Record<string, unknown> {
  const { status, launch, pane } = agent;
  return {
    agent_id: agent.subagent?.id ?? null,
    background_log_file: launch?.printLog ?? null,
    base_name: agent.name,
    created_at: agent.createdAt / 1000,
    description: describeStatus(agent),
    directory: agent.directory,
    headless: launch?.isHeadless ?? false,
    held: blocker
      ? { explanation: blocker.explanation, reason: blocker.reason, seconds: getElapsedSeconds(blocker.since, now) }
      : null,
    hooks_bound: agent.hookParent !== undefined,
    launch_context: { batch_id: launch?.batchId, pane_id: pane?.id, pid: agent.process?.pid, terminal: pane?.terminal },
    name: getDisplayName(agent),
    parent_name: agent.subagent?.parent ?? null,
    process_bound: agent.process !== undefined,
    session_id: agent.conversationId ?? '',
    spawned_by: agent.spawner ?? null,
    status: status.value,
    status_age_seconds: getElapsedSeconds(agent.statusAt, now),
    status_context: (status.value === 'listening' && blocker?.context) || status.context,
    status_detail: status.detail ?? '',
    tag: agent.tag ?? null,
    tool: agent.tool,
    transcript_path: agent.transcriptPath ?? null,
    unread_count: unreadCount,
  };
}

function getElapsedSeconds(time: number, now: number): number {
  return Math.max(0, Math.floor((now - time) / 1000));
}
