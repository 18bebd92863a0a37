import { requireDevice } from '../../../../features/relay/devices.ts';
import { forgetDevice } from '../../../../features/relay/forget.ts';
import { deleteRelayedFiles } from '../../../../features/relay/outgoing-files.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatCount } from '../../../../lib/text/format.ts';
import type { Command } from '../../command.ts';

export const command: Command = {
  usage: ['relay forget DEVICE'],
  summary: 'Remove a device that is permanently offline',
  details: 'Messages queued for it expire. Its access is not revoked: with the token, it can join again.',
  examples: ['hcom relay forget BOXE'],
  maxOperands: 1,

  run({ runtime, writeStdout }, { operands: [deviceName] }) {
    if (!deviceName) throw new HcomError('specify the device to forget. See: hcom relay status');
    const { name, isReachable } = requireDevice(runtime.store, deviceName);
    if (isReachable) throw new HcomError(`${name} is still connected. First run there: hcom relay off`);
    const unsentCount = forgetDevice(runtime.store, name);
    deleteRelayedFiles(runtime);
    writeStdout(`Forgot ${name}.${unsentCount > 0 ? ` It never got ${formatCount(unsentCount, 'message')}.` : ''}\n`);
    return 0;
  },
};
