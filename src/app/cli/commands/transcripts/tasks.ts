import { getDisplayName } from '../../../../core/agents/names.ts';
import { selectAgentsIncludingStopped } from '../../../../core/agents/selection.ts';
import { listAgentTasks } from '../../../../features/tasks/tasks.ts';
import { formatAge, toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Agent } from '../../../../store/agent-record.ts';
import type { Task } from '../../../../store/tasks.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly open?: boolean;
  readonly all?: boolean;
  readonly json?: boolean;
}

type TaskRow = Task & { readonly agent: Agent };

export const command: Command<Options> = {
  usage: ['tasks [NAME…|tag:TAG] [OPTIONS]'],
  summary: "Show the agents' own task lists, side by side",
  details: 'With no name, it shows live agents. To continue an agent that stops with an open task, see stop_gate.',
  options: [
    ['--open', 'omit completed tasks'],
    ['--all', 'add stopped agents and earlier conversations'],
    ['--json', 'print JSON'],
  ],
  examples: ['hcom tasks', 'hcom tasks tag:coder --open'],

  run({ runtime: { store }, writeStdout }, { options: { open, all = false, json }, operands }) {
    const rows = selectAgentsIncludingStopped(store, operands)
      .filter(({ stoppedAt }) => all || operands.length > 0 || !stoppedAt)
      .flatMap((agent) => listAgentTasks(store, agent, all).map((task) => ({ ...task, agent })))
      .filter(({ doneAt }) => !open || doneAt === null);
    writeStdout(
      json ? `${stringifySorted(rows.map(toTaskJson))}\n` : formatTable(rows.map(toTaskCells)) || 'No tasks.\n',
    );
    return 0;
  },
};

function toTaskCells({ agent, id, subject, createdAt, doneAt }: TaskRow): string[] {
  const ageText = formatAge(Date.now() - (doneAt ?? createdAt)).padStart(3);
  return [
    `[${doneAt ? '✓' : ' '}] ${getDisplayName(agent)}`,
    `#${toSingleLine(id, 12)}`,
    ageText,
    toSingleLine(subject, 200),
  ];
}

function toTaskJson({ agent, conversationId, id, subject, createdAt, doneAt }: TaskRow): object {
  return {
    name: getDisplayName(agent),
    base_name: agent.name,
    session_id: conversationId,
    id,
    subject,
    status: doneAt ? 'completed' : 'open',
    created_at: createdAt / 1000,
    completed_at: doneAt && doneAt / 1000,
  };
}
