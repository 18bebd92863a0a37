import { expect, test } from 'vitest';
import { identifyProcess } from '../../../src/lib/process/process-table.ts';
import { createTestRuntime, patchAgent } from '../../support/runtime.ts';

/** Creates two agents: `early` is running, and `late` is registered but its pane has not opened. */
async function createOpeningLaunch() {
  const { environment, store } = createTestRuntime('early', 'late');
  const launch = { batchId: 'b', args: [], terminal: 'headless', isHeadless: true };
  const startSleepProcess = () => environment.start(['sleep', '600']);
  patchAgent(store, 'early', { launch, process: identifyProcess(startSleepProcess().child.pid) });
  patchAgent(store, 'late', { launch });
  await environment.getDaemonPid();
  return { environment, store, sleeper: startSleepProcess };
}

test('kill waits for a pane that is opening', async () => {
  const { environment, store, sleeper: startSleepProcess } = await createOpeningLaunch();
  const killing = environment.run(['kill', 'all']);
  // The daemon handles commands in arrival order, so after these calls `kill` has polled once.
  for (let turn = 0; turn < 3; turn++) await environment.listAgents();
  const { child, done } = startSleepProcess();
  patchAgent(store, 'late', { process: identifyProcess(child.pid) });
  expect(await killing).toMatchObject({ code: 0, stdout: expect.stringContaining('Killed 2') });
  await done;
});

test('kill stops an agent whose launching command died before its pane opened', async () => {
  const { environment, store } = await createOpeningLaunch();
  const opener = { pid: process.pid, start: 'an earlier process' };
  patchAgent(store, 'late', { launch: { batchId: 'b', args: [], terminal: 'headless', isHeadless: true, opener } });
  expect(await environment.hcom('kill', 'all')).toContain('Killed 2');
  expect(await environment.listAgents()).toEqual([]);
});

test('kill terminates the other agents, and reports an agent whose pane never opens', async () => {
  const { environment, store } = await createOpeningLaunch();
  expect(await environment.run(['kill', 'all'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Killed 1'),
    stderr: expect.stringContaining('the pane of late has not opened'),
  });
  // Keeps the environment's cleanup, which runs `kill all`, from waiting for the pane.
  patchAgent(store, 'late', { launch: undefined });
});
