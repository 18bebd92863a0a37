import { decodeToken } from '../../../../features/relay/invitation.ts';
import { HcomError } from '../../../../lib/errors.ts';
import type { Command } from '../../command.ts';
import { type JoinOptions, joinAndReport, joinOptions } from '../../relay-join.ts';

const maxPastedBytes = 64 * 1024;

export const command: Command<JoinOptions> = {
  usage: ['relay connect [TOKEN|-] [OPTIONS]'],
  summary: 'Join this device to a relay',
  details: 'Without a token, or with -, it is read from stdin, which keeps it out of ps and your history.',
  options: joinOptions,
  examples: ['hcom relay connect hcom1_… --as BOXE', 'hcom relay token | ssh server hcom relay connect'],
  maxOperands: 1,

  async run(context, { options, operands: [tokenOperand = '-'] }) {
    if (tokenOperand === '-' && context.isStdinTerminal)
      context.writeStderr('Paste the token, then press Enter and Ctrl-D.\n');
    const token =
      tokenOperand === '-' ? new TextDecoder().decode(await context.readStdin(maxPastedBytes)) : tokenOperand;
    if (token.trim() === '') throw new HcomError('missing token. A device in the relay prints it: hcom relay token');
    const { allowsControl } = await joinAndReport(context, decodeToken(token), options);
    if (!allowsControl)
      context.writeStdout('To let the other devices launch, kill and type here: hcom relay allow control\n');
    return 0;
  },
};
