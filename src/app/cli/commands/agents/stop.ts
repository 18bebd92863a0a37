import { formatStoppedError, isGroupSelector, selectAgents } from '../../../../core/agents/lookup.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { markStopped } from '../../../../core/lifecycle/stop.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { runIdempotently } from '../../../../store/idempotency-keys.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['stop [NAME…|tag:TAG|all]'],
  summary: 'Unregister agents, and leave their processes running',
  details:
    'Without a name, it stops the caller. Unread messages are kept until the agent rejoins. To terminate an ' +
    'agent, use hcom kill.',
  examples: ['hcom stop luna', 'hcom stop --name ci'],

  run({ runtime: { store }, writeStdout, requestId }, { operands, getCaller }) {
    const names = runIdempotently(store, requestId, () => {
      const callingAgent = getCaller().agent;
      const agents = operands.length > 0 ? selectAgents(store, operands) : callingAgent && [callingAgent];
      if (!agents)
        throw new HcomError('specify the agents to stop: NAME…, tag:TAG or all. Or say who you are: --name NAME');
      const alreadyStopped = agents.find(({ stoppedAt }) => stoppedAt);
      if (alreadyStopped) throw new HcomError(formatStoppedError(alreadyStopped));
      const by = callingAgent?.name ?? 'user';
      for (const agent of agents) markStopped(store, agent, { by, reason: 'stopped' });
      return agents.map(getDisplayName);
    });
    const isSingleAgent = operands.length <= 1 && names.length === 1 && !operands.some(isGroupSelector);
    if (names.length === 0) writeStdout('No agents to stop.\n');
    else writeStdout(isSingleAgent ? `Stopped hcom for ${names[0]}.\n` : `Stopped: ${names.join(', ')}\n`);
    return 0;
  },
};
