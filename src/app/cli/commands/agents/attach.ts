import { focusPane } from '../../../../../terminals/index.ts';
import { getDisplayName } from '../../../../core/agents/names.ts';
import { createTerminalContext } from '../../../../core/launch/terminal-context.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { requireAgentWithPane } from '../../../use-cases/screen.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['attach NAME'],
  summary: "Focus an agent's pane",
  details: 'A headless agent is shown in this terminal, and keeps running when you detach.',
  examples: ['hcom attach luna'],
  maxOperands: 1,

  async run(context, { operands: [name] }) {
    const agent = requireAgentWithPane(context.runtime.store, name);
    const { argv } = await focusPane(agent.pane, createTerminalContext(context.runtime, context));
    if (!argv) return 0;
    if (context.execInCaller) return context.execInCaller(argv);
    throw new HcomError(
      `showing ${getDisplayName(agent)} needs a terminal. To read its screen: hcom term ${agent.name}`,
    );
  },
};
