import { HcomError } from '../../lib/errors.ts';
import { isLatestCallFromSubagent } from '../../store/activity.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import type { Caller } from '../agents/caller.ts';
import { getDisplayName } from '../agents/names.ts';

/**
 * Whether the caller's CLI has moved on since the command started: it began another tool call, ended the turn or was
 * interrupted. The command then runs in the background, and the model may never see its output.
 */
export function isInBackground(store: Store, { agent, host }: Caller): boolean {
  if (agent?.deliveryMode !== 'hooks' || agent.key !== host?.key) return false;
  const current = findLiveRun(store, agent);
  return current !== undefined && current.statusAt !== agent.statusAt && !isApprovedCallRunning(current);
}

/**
 * A subagent's commands have the environment of its parent. Returns true if the command may be a subagent's, and throws
 * if it must be, because the parent is running no command.
 */
export function checkForSubagentCaller(store: Store, { agent, host }: Caller): boolean {
  if (agent?.deliveryMode !== 'hooks' || agent.key !== host?.key || !isLatestCallFromSubagent(store, agent.name))
    return false;
  const { value, context, detail } = agent.status;
  if (value === 'blocked' || isApprovedCallRunning(agent) || (context.startsWith('tool:') && detail)) return true;
  throw new HcomError(
    `a subagent cannot read the mail of its parent, ${getDisplayName(agent)}. Join with hcom start, and pass your own --name.`,
  );
}

/** No hook reports an approval. The monitor sees it on the screen, after the approved command has started. */
function isApprovedCallRunning({ status }: Agent): boolean {
  return status.context === 'pty:working';
}
