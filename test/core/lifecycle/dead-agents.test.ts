import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

test.runIf(process.platform === 'linux')(
  "a command in another pid namespace, which sees no agent's process, marks none stopped",
  async () => {
    const environment = createTestEnvironment();
    const agent = await launchFakeAgent(environment);
    const inNamespace = ['unshare', '--user', '--map-root-user', '--net', '--pid', '--fork', '--mount-proc', 'hcom'];
    for (const args of [['restore', '--dry-run'], ['list']]) {
      expect(await environment.start([...inNamespace, ...args]).done).toMatchObject({ code: 0 });
    }
    expect(await agent.getRow()).toMatchObject({ status: 'listening' });
  },
);

test("an agent stays live while its tmux server's socket is deleted, and one that exits meanwhile is stopped", async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const serverPid = Number(environment.env.TMUX.split(',')[1]);
  const [survivor, ...others] = [
    await launchFakeAgent(environment),
    await launchFakeAgent(environment),
    await launchFakeAgent(environment),
  ];
  // The monitor captures the screen of a working agent with an unread message on every tick.
  await survivor.submitPrompt();
  await environment.hcom('send', `@${survivor.name}`, '--', 'still there?');

  rmSync(environment.tmuxSocket);
  // SIGUSR1 recreates the socket, which the cleanup needs.
  environment.onClose(() => process.kill(serverPid, 'SIGUSR1'));
  for (const agent of others) {
    process.kill((await agent.getRow()).launch_context.pid, 'SIGKILL');
    await waitUntil(async () => (await environment.listEvents('--agent', agent.name, '--action', 'stopped')).length);
  }

  expect((await environment.listAgents()).map((row) => row.name)).toEqual([survivor.name]);
  expect((await survivor.fireAfterTool()).context).toContain('still there?');
});
