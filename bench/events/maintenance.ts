import { setTimeout as sleep } from 'node:timers/promises';
import { appendTranscript, buildExchangeJsonl, getTranscriptPath } from '../../test/core/transcripts/support.ts';
import type { FakeAgentCli } from '../../test/support/fake-agent-cli.ts';
import type { TestEnvironment } from '../../test/support/test-environment.ts';
import { measureConcurrentSends } from '../support/concurrent-sends.ts';
import { getShimPath, type ReportRow, timeProcess } from '../support/measure.ts';
import { buildHookCommand } from './subscriptions.ts';

/** Times claims, usage and bundles, and the send latency during the heaviest jobs. Ends with `hcom reset`. */
export async function measureMaintenance(environment: TestEnvironment, fakeAgent: FakeAgentCli): Promise<ReportRow[]> {
  const buildTimeRow = (label: string, timedCommand: Parameters<typeof timeProcess>[1], runs: number) => ({
    label,
    measured: `${timeProcess(environment, timedCommand, runs).toFixed(1)} ms`,
  });
  const timeCommand = (line: string, runs: number) =>
    buildTimeRow(line, { argv: [getShimPath(environment), ...line.split(' ')] }, runs);
  const claimGlobs = (name: string) =>
    environment.hcom('claim', ...Array.from({ length: 1000 }, (_, index) => `**/*.${name}x${index}`), '--name', name);
  const restartWithArchiving = async () => {
    await environment.hcom('config', 'archive_days', '1');
    await environment.hcom('hub', 'stop');
    await environment.getDaemonPid();
  };

  appendTranscript(
    getTranscriptPath(fakeAgent),
    ...Array.from({ length: 500 }, () => buildExchangeJsonl('p'.repeat(3000), 'r'.repeat(1500))),
  );
  const rows = [timeCommand('usage', 10), timeCommand('bundle prepare --for agent1', 5)];
  await claimGlobs('agent1');
  rows.push(
    await measureConcurrentSends(environment, 'claiming 1,000 globs against 1,000', () => claimGlobs('agent2')),
  );
  rows.push(
    buildTimeRow(
      'an edit hook, 2,000 claims',
      buildHookCommand(fakeAgent, 'Write', { file_path: `${environment.project}/a.ts` }),
      30,
    ),
  );
  await restartWithArchiving();
  rows.push(await measureConcurrentSends(environment, 'a new hub, archiving what is due', () => sleep(3000)));
  rows.push(await measureConcurrentSends(environment, 'reset', () => environment.hcom('reset')));
  // The reset unregistered `fakeAgent`, so `environment.close()` would leave its process running.
  await environment.hcom('kill', fakeAgent.name);
  return rows;
}
