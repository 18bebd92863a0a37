import { findTerminalStatusTarget, publishOptions } from '../../../../../terminals/index.ts';
import { createTerminalContext } from '../../../../core/launch/terminal-context.ts';
import { listAgentOverviews } from '../../../../core/lifecycle/overview.ts';
import { countStatuses, toTerminalOptions } from '../../../../features/notifications/status-counts.ts';
import { addStatusTarget } from '../../../../features/notifications/status-targets.ts';
import { HcomError } from '../../../../lib/errors.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['lookout'],
  summary: 'Publish agent counts and alerts to this terminal, even while it has no agent',
  examples: ['hcom lookout'],
  maxOperands: 0,

  async run(context) {
    const { runtime } = context;
    const statusTarget = findTerminalStatusTarget(createTerminalContext(runtime, context));
    if (!statusTarget) throw new HcomError('this terminal has no status line for hcom. See: hcom tmux --help');
    addStatusTarget(runtime.paths, statusTarget);
    await publishOptions([statusTarget], toTerminalOptions(countStatuses(listAgentOverviews(runtime.store))));
    return 0;
  },
};
