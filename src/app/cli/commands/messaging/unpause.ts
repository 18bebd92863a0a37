import { selectAgents } from '../../../../core/agents/lookup.ts';
import { getDisplayName, userName } from '../../../../core/agents/names.ts';
import { unpauseAgents } from '../../../../core/messaging/loop-breaker.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['unpause [NAME…|tag:TAG|all]'],
  summary: 'Unpause agents that were paused because of a message loop',
  details: 'Their held messages are delivered now. A message or a prompt from you does the same for one agent.',
  examples: ['hcom unpause all'],

  run({ runtime: { store }, writeStdout }, { operands, getCaller }) {
    const by = getCaller().agent?.name ?? userName;
    const released = store.write(() =>
      unpauseAgents(store, selectAgents(store, operands.length > 0 ? operands : ['all']), by),
    );
    writeStdout(
      released.length > 0 ? `Unpaused: ${released.map(getDisplayName).join(', ')}\n` : 'None of them was paused.\n',
    );
    return 0;
  },
};
