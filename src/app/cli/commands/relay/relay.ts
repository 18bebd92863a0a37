import { waitForDaemon } from '../../../../core/runtime/start-daemon.ts';
import { waitForCondition } from '../../../../core/runtime/wait.ts';
import {
  describeRelay,
  getRelayHealth,
  type RelayHealth,
  toRelayStatusJson,
} from '../../../../features/relay/health.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { formatAge, formatCount } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import type { Command } from '../../command.ts';

const subcommands = 'status, new, connect, token, on, off, allow, deny, forget, push, daemon';
const startTimeoutMs = 3000;

export const command: Command<{ readonly json?: boolean }> = {
  usage: ['relay [status] [--json]'],
  summary: 'Show the relay, which connects the agents of several machines',
  details:
    "Another device's agents are named luna:BOXE. send, term, transcript, r, f, stop and kill take such names, and " +
    'launches and events take --device BOXE.',
  options: [['--json', 'print JSON']],
  examples: ['hcom relay', 'hcom relay new --broker mqtts://broker.example.com'],
  maxOperands: 1,

  async run({ runtime, writeStdout, signal }, { options, operands: [subcommand = 'status'] }) {
    if (subcommand.toLowerCase() !== 'status') {
      throw new HcomError(`'${subcommand}' is not a relay subcommand. Expected one of: ${subcommands}.`);
    }
    await waitForDaemon(runtime.paths);
    await waitForCondition(runtime, () => getRelayHealth(runtime).kind !== 'starting' || undefined, {
      timeoutMs: startTimeoutMs,
      signal,
    });
    const health = getRelayHealth(runtime);
    writeStdout(options.json ? `${stringifySorted(toRelayStatusJson(health))}\n` : formatRelayReport(health));
    return 0;
  },
};

function formatRelayReport(health: RelayHealth): string {
  const { kind, allowsControl, devices, dropped, problem: errorMessage } = health;
  if (kind === 'not_configured') return 'This device is not in a relay. To create one: hcom relay new\n';
  const drops = Object.entries(dropped).map(([reason, packets]) => `${packets} ${reason}`);
  const summary = formatTable([
    ['relay', describeRelay(health)],
    ['control', `other devices may ${allowsControl ? '' : 'not '}launch, kill or type here`],
    ...(drops.length > 0 ? [['dropped', drops.join(', ')]] : []),
  ]);
  const rows = devices.map(({ name, isReachable, changedAt, agents, unsent }) => [
    name,
    isReachable ? 'reachable' : `unreachable for ${formatAge(Date.now() - changedAt)}`,
    formatCount(agents, 'agent'),
    unsent > 0 ? `${formatCount(unsent, 'message')} waiting` : '',
  ]);
  const deviceTable = formatTable(rows) || 'No other device yet. To add one: hcom relay token\n';
  return `${summary}\n${deviceTable}${errorMessage ? `\n! ${errorMessage}\n` : ''}`;
}
