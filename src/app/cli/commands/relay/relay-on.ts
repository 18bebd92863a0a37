import { requireMembership, saveMembership } from '../../../../features/relay/membership.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['relay on'],
  summary: 'Connect to the relay again',
  examples: ['hcom relay on'],
  maxOperands: 0,

  run({ runtime, writeStdout }) {
    saveMembership(runtime, { ...requireMembership(runtime.paths), isEnabled: true });
    writeStdout('The relay is on.\n');
    return 0;
  },
};
