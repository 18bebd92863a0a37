import { requireMembership } from '../../../../features/relay/membership.ts';
import type { Command } from '../../command.ts';
import { formatInvitation } from '../../relay-join.ts';

export const command: Command = {
  usage: ['relay token'],
  summary: 'Print the line that joins another device to this relay',
  examples: ['hcom relay token | ssh server hcom relay connect'],
  maxOperands: 0,

  run({ runtime, writeStdout }) {
    writeStdout(formatInvitation(requireMembership(runtime.paths)));
    return 0;
  },
};
