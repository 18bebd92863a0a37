import { getDisplayName } from '../../../../core/agents/names.ts';
import {
  listOverviewsWithPendingActions,
  selectWaitingAgents,
} from '../../../../features/notifications/pending-user-actions.ts';
import { formatAge } from '../../../../lib/text/format.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['waiting'],
  summary: 'List the agents that are waiting for the user, longest wait first',
  details: 'Each line has the name, the time and the reason. If no agent is waiting, nothing is printed.',
  examples: ['hcom waiting'],
  maxOperands: 0,

  run({ runtime, writeStdout }) {
    const waitingAgents = selectWaitingAgents(listOverviewsWithPendingActions(runtime.store));
    writeStdout(
      formatTable(
        waitingAgents.map(({ agent, pendingAction }) => [
          getDisplayName(agent),
          formatAge(Date.now() - pendingAction.since),
          pendingAction.reason,
        ]),
      ),
    );
    return 0;
  },
};
