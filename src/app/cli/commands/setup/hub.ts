import { findRunningDaemon } from '../../../../core/runtime/daemon-address.ts';
import { startDaemon, waitForDaemon } from '../../../../core/runtime/start-daemon.ts';
import { waitUntil } from '../../../../lib/async/wait-until.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { isRunning } from '../../../../lib/process/process-table.ts';
import { createChoiceParser, parseOperand } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

const stopTimeoutMs = 15_000;

export const command: Command = {
  usage: ['hub [status|start|stop|restart]'],
  summary: 'Show, start or stop the hub: the daemon that delivers messages',
  details: 'The hub starts and exits automatically. Stop it before you move or remove the state directory.',
  examples: ['hcom hub', 'hcom hub stop'],
  maxOperands: 1,

  async run({ runtime: { paths }, env, writeStdout }, { operands: [actionOperand = 'status'] }) {
    const action = parseOperand(actionOperand, createChoiceParser('status', 'start', 'stop', 'restart'));
    const previousDaemon = await waitForDaemon(paths);
    if (previousDaemon && (action === 'stop' || action === 'restart')) {
      process.kill(previousDaemon.pid, 'SIGTERM');
      await waitUntil(() => !isRunning(previousDaemon), { timeoutMs: stopTimeoutMs });
    }
    if (action === 'start' || action === 'restart') {
      startDaemon(paths, env);
      if (!(await waitForDaemon(paths))) throw new HcomError(`the hub did not start. See: ${paths.log}`);
    }
    const daemon = findRunningDaemon(paths);
    const stoppedText = previousDaemon && action === 'stop' ? 'has stopped' : 'is not running';
    writeStdout(daemon ? `The hub is running (pid ${daemon.pid}).\n` : `The hub ${stoppedText}.\n`);
    return action === 'stop' && daemon ? 1 : 0;
  },
};
