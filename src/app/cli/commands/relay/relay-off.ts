import { createFailedResult } from '../../../../core/runtime/command-result.ts';
import { callDevice } from '../../../../features/relay/calls.ts';
import { requireMembership, saveMembership } from '../../../../features/relay/membership.ts';
import { getErrorMessage } from '../../../../lib/errors.ts';
import { listDevices } from '../../../../store/relay-devices.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';

const responseTimeoutMs = 15_000;

export const command: Command<{ readonly all?: boolean }> = {
  usage: ['relay off [--all]', 'relay disconnect [--all]'],
  summary: 'Disconnect from the relay',
  details:
    'The key is kept, and messages for other devices stay queued. With --all, exits 1 if a device did not respond.',
  options: [['--all', 'turn it off on every reachable device too']],
  examples: ['hcom relay off', 'hcom relay off --all'],
  maxOperands: 0,

  async run(context, { options }) {
    const { runtime, writeStdout } = context;
    const membership = requireMembership(runtime.paths);
    const otherDevices = options.all ? listDevices(runtime.store) : [];
    const outcomes = await Promise.all(otherDevices.map(({ name }) => disableRemoteRelay(context, name)));
    saveMembership(runtime, { ...membership, isEnabled: false });
    writeStdout('The relay is off on this device.\n');
    return outcomes.every(Boolean) ? 0 : 1;
  },
};

async function disableRemoteRelay(
  { runtime, writeStdout, writeStderr }: CommandContext,
  device: string,
): Promise<boolean> {
  const pendingCall = callDevice(runtime, device, { kind: 'off' }, AbortSignal.timeout(responseTimeoutMs));
  const { exitCode } = await pendingCall.catch((error) => createFailedResult(getErrorMessage(error)));
  if (exitCode === 0) writeStdout(`The relay is off on ${device}.\n`);
  else writeStderr(`${device} did not answer. Run there: hcom relay off\n`);
  return exitCode === 0;
}
