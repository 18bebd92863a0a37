import type { Agent, AgentRun } from '../../store/agent-record.ts';
import { listLiveSubagents } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import { recordLifecycleEvent } from '../agents/lifecycle-events.ts';
import { endRun } from '../agents/transitions.ts';
import { reportUnanswered } from '../messaging/delivery-notices.ts';

export interface StopReason {
  readonly by: string;
  /** `stopped`, `killed`, `closed`, `renamed`, `launch_failed`. */
  readonly reason: string;
  readonly detail?: string;
}

/** Marks an agent and its subagents stopped. Its process keeps running, and its unread messages stay queued. */
export function markStopped(store: Store, run: AgentRun, { by, reason, detail }: StopReason): void {
  store.write(() => {
    const hasFailed = reason === 'launch_failed';
    const agent = endRun(store, run, { context: hasFailed ? reason : `exit:${reason}`, detail });
    if (!agent) return;
    if (hasFailed) recordLifecycleEvent(store, agent, 'launch_failed', by, { reason: detail });
    reportUnanswered(store, agent, 'stopped', recordStopEvent(store, agent, { by, reason }));
    for (const subagent of listLiveSubagents(store, agent.name)) markStopped(store, subagent, { by, reason });
  });
}

/** Returns the event's id. */
export function recordStopEvent(store: Store, agent: Agent, { by, reason }: StopReason): number {
  return recordLifecycleEvent(store, agent, 'stopped', by, { reason, snapshot: createAgentSnapshot(agent) });
}

function createAgentSnapshot(agent: Agent): object {
  return {
    name: agent.name,
    tag: agent.tag ?? null,
    tool: agent.tool,
    directory: agent.directory,
    session_id: agent.conversationId ?? null,
    transcript_path: agent.transcriptPath ?? null,
    launch_args: JSON.stringify(agent.launch?.args ?? []),
    pid: agent.process?.pid ?? null,
  };
}
