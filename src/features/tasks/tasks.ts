import { recordLifecycleEvent } from '../../core/agents/lifecycle-events.ts';
import type { HookCall } from '../../core/hook-calls/step.ts';
import { truncateText } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listAgentConversations } from '../../store/conversations.ts';
import type { Store } from '../../store/store.ts';
import { deleteTask, listTasks, saveTask, type Task } from '../../store/tasks.ts';

const maxSubjectLength = 500;

/** Subagents share their parent's task list. */
export function trackTasks({ runtime: { store }, agent, event }: HookCall): undefined {
  for (const id of event.deletedTasks ?? []) store.write(() => deleteTask(store, event.conversationId, id));
  if (event.kind !== 'task' || event.conversationId === undefined) return;
  const { conversationId, id, isDone } = event;
  const subject = truncateText(event.subject, maxSubjectLength);
  const now = Date.now();
  store.write(() => {
    saveTask(store, { conversationId, id, subject, createdAt: now, doneAt: isDone ? now : null });
    recordLifecycleEvent(store, agent, isDone ? 'task_completed' : 'task_created', agent.name, {
      task_id: id,
      subject,
    });
  });
}

/** Lists the unfinished tasks of the agent's current conversation. */
export function listOpenTasks(store: Store, agent: Agent): Task[] {
  return listTasks(store, agent.conversationId).filter(({ doneAt }) => doneAt === null);
}

/** Lists the tasks of the current conversation or, with `includeEarlier`, of all the agent's conversations. */
export function listAgentTasks(store: Store, agent: Agent, includeEarlier: boolean): Task[] {
  return listAgentConversations(store, agent.name)
    .filter(({ id }) => includeEarlier || id === agent.conversationId)
    .flatMap(({ id }) => listTasks(store, id));
}
