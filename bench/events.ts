// The event log and the features built on it, with 10 and with 100 agents.
import { launchFakeAgent } from '../test/support/fake-agent-cli.ts';
import type { TestEnvironment } from '../test/support/test-environment.ts';
import { compareWithTarget, measureCommands } from './events/commands.ts';
import { measureMaintenance } from './events/maintenance.ts';
import { measureEventWait, measureSubscriptions } from './events/subscriptions.ts';
import { fillLog } from './support/fill-log.ts';
import { printReport, waitForIdleDaemon, withTestEnvironment } from './support/measure.ts';

async function populate(environment: TestEnvironment, agents: number, events: number) {
  const names = Array.from({ length: agents - 1 }, (_, index) => `agent${index}`);
  fillLog(environment, names, events);
  await environment.getDaemonPid();
  for (const name of names) await environment.join(name);
  const fakeAgent = await launchFakeAgent(environment);
  await waitForIdleDaemon(environment);
  return { environment, fakeAgent, size: `${agents} agents, ${events.toLocaleString('en')} events` };
}

await withTestEnvironment((first) =>
  withTestEnvironment(async (second) => {
    const setups = [await populate(first, 10, 1000), await populate(second, 100, 1_000_000)];
    printReport(`Commands: ${setups[0].size}, against ${setups[1].size}`, measureCommands(first, second));
    // The cost of `list` grows with the agent count, so keep that equal to isolate the effect of the log size.
    await withTestEnvironment(async (third) => {
      const { size } = await populate(third, 100, 1000);
      printReport(`${size}, against ${setups[1].size}`, [compareWithTarget(third, second, 'list --json')]);
    });
    for (const { environment, fakeAgent, size } of setups) {
      printReport(size, [
        ...(await measureEventWait(environment)),
        await measureSubscriptions(environment, fakeAgent),
        ...(await measureMaintenance(environment, fakeAgent)),
      ]);
    }
  }),
);
