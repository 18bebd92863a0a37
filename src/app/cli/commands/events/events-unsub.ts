import { unsubscribe } from '../../../../features/subscriptions/listing.ts';
import { HcomError } from '../../../../lib/errors.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['events unsub ID'],
  summary: 'Remove a subscription, a thread membership or a request watch',
  examples: ['hcom events unsub sub-1a2b3c4d'],
  maxOperands: 1,

  run({ runtime, writeStdout, requestId }, { operands: [id], getCaller }) {
    if (id === undefined) throw new HcomError('specify the subscription to remove. See: hcom events sub list');
    writeStdout(`Removed ${unsubscribe(runtime, getCaller(), id, requestId)}\n`);
    return 0;
  },
};
