import { waitForCondition } from '../../../../core/runtime/wait.ts';
import { requireMembership } from '../../../../features/relay/membership.ts';
import { formatCount } from '../../../../lib/text/format.ts';
import { listDevices } from '../../../../store/relay-devices.ts';
import { countOutgoing } from '../../../../store/relay-messages.ts';
import { parseSeconds } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

export const command: Command<{ readonly timeout?: number }> = {
  usage: ['relay push [--timeout SECONDS]'],
  summary: 'Wait until the other devices have stored all messages from this one',
  details: 'The hub sends messages automatically. Use this before a shutdown. Exits 1 if any are still queued.',
  options: [['--timeout <seconds>', 'how long to wait (default 10)', parseSeconds]],
  examples: ['hcom relay push'],
  maxOperands: 0,

  async run({ runtime, writeStdout, writeStderr, signal }, { options: { timeout = 10 } }) {
    requireMembership(runtime.paths);
    const describeUnsentMessages = (): string[] =>
      listDevices(runtime.store).flatMap(({ name }) => {
        const unsentCount = countOutgoing(runtime.store, name);
        return unsentCount > 0 ? `${formatCount(unsentCount, 'message')} for ${name}` : [];
      });
    const isDone = await waitForCondition(runtime, () => describeUnsentMessages().length === 0 || undefined, {
      timeoutMs: timeout * 1000,
      signal,
    });
    if (isDone) writeStdout('The other devices have all their mail.\n');
    else writeStderr(`Still waiting: ${describeUnsentMessages().join(', ')}. See: hcom relay status\n`);
    return isDone ? 0 : 1;
  },
};
