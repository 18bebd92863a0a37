import { waitForDaemon } from '../../../../core/runtime/start-daemon.ts';
import type { Command } from '../../command.ts';
import { command as daemonCommand } from '../setup/hub.ts';

export const command: Command = {
  usage: ['relay daemon [status|start|stop|restart]'],
  summary: 'Show, start or stop the hub, which runs the relay',
  details: 'Any later command starts the hub again. To stay disconnected, use hcom relay off.',
  examples: ['hcom relay daemon start'],
  maxOperands: 1,

  async run(context, invocation) {
    await waitForDaemon(context.runtime.paths);
    return daemonCommand.run(context, invocation);
  },
};
