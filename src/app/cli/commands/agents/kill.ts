import { HcomError } from '../../../../lib/errors.ts';
import { formatKilledAgents } from '../../../output/agents.ts';
import { killSelectedAgents } from '../../../use-cases/kill.ts';
import type { Command } from '../../command.ts';
import { identifyCallerLeniently } from '../../launch-helpers.ts';

export const command: Command<{ tree?: boolean }> = {
  usage: ['kill NAME…|tag:TAG|@TAG|all [--tree]'],
  summary: 'Terminate agents and all their processes, and close their panes',
  details: 'Sends SIGTERM, then SIGKILL after two seconds. Unread messages are kept until the agent is resumed.',
  options: [['--tree', 'also kill the agents that they spawned, recursively']],
  examples: ['hcom kill luna', 'hcom kill tag:coder', 'hcom kill luna --tree'],

  async run(context, { options, operands, callerName }) {
    if (operands.length === 0) throw new HcomError('specify the agents to kill: NAME…, tag:TAG or all. See: hcom list');
    const killedBy = identifyCallerLeniently(context, callerName).agent?.name ?? 'user';
    const { killed, error } = await killSelectedAgents(context.runtime, operands, {
      killedBy,
      includesSpawned: options.tree,
    });
    context.writeStdout(formatKilledAgents(killed, operands, options.tree));
    if (error) throw error;
    return 0;
  },
};
