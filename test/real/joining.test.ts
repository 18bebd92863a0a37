import { describe, expect, test } from 'vitest';
import { waitUntil } from '../support/wait-until.ts';
import { callTool, createPause, createScript, runShell, runShellWithApproval } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { launchRealAgent } from './support/launched-agent.ts';
import { setUpRealCli } from './support/lifecycle.ts';
import { TestPane } from './support/pane.ts';

describe.each([{ cli: claude }, { cli: codex }])('$cli.name', ({ cli }) => {
  test('started without hcom, it joins through the added hooks and is woken by a message', async () => {
    const { environment, model } = await setUpRealCli(cli);
    await environment.hcom('hooks', 'add', cli.name);
    const args =
      cli === claude ? ['--allowedTools=Bash(hcom start)'] : ['--dangerously-bypass-hook-trust', '--no-daemon'];
    const prompt = createScript(
      runShellWithApproval(cli === claude ? 'hcom start' : `${environment.home}/.hcom/bin/hcom start`),
    );
    const pane = new TestPane(
      environment,
      (await environment.tmux('new-window', '-PF', '#{pane_id}', cli.name, ...args, prompt)).trim(),
    );
    if (cli === codex) await pane.confirm('Yes, proceed');
    const describe = () => pane.captureScreen();
    const { name } = await waitUntil(
      async () => (await environment.listAgents()).find((row) => row.status === 'listening'),
      {
        describe,
      },
    );
    await environment.hcom('send', `@${name}`, '--', 'for-the-joiner');
    await model.waitForRequest('for-the-joiner');
    expect(await environment.hcom('transcript', name)).toContain(prompt);
    await pane.tmux('kill-pane');
    await waitUntil(async () => !(await environment.findAgent(name)));
  });
});

test("Claude Code's tasks are listed, and its subagents message each other under their own names", async () => {
  const { environment, model } = await setUpRealCli(claude, {
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
    HCOM_SUBAGENT_TIMEOUT: '540',
  });
  const agent = await launchRealAgent(environment, 'claude');
  const [one, two] = [1, 2].map((number) => `${agent.name}_general_purpose_${number}`);
  const [second, parent] = [createPause(), createPause()];
  const spawnSubagent = (prompt: string) =>
    callTool('Agent', { description: 'help', prompt, subagent_type: 'general-purpose' });
  const answer = createScript(runShell(`hcom send @${two} -- pong-back`));
  await agent.submit(
    createScript(
      callTool('TaskCreate', { subject: 'Delegate', description: 'd' }),
      spawnSubagent(createScript(runShell('hcom send @bigboss -- here'))),
      spawnSubagent(createScript(second, runShell(`hcom send @${one} -- ping ${answer}`))),
      callTool('TaskUpdate', { taskId: '1', status: 'completed' }),
      parent,
    ),
  );
  await parent.reached;
  await waitUntil(async () => (await environment.findAgent(one))?.status === 'listening', {
    describe: () => agent.captureScreen(),
  });
  await agent.send('for-the-parent');
  second.release();
  await model.waitForRequest(`${two} → ${one}:\n> ping`);
  await model.waitForRequest(`${one} → ${two}:\n> pong-back`);
  expect(model.findRequest('for-the-parent')).toBeUndefined();
  expect(JSON.parse(await environment.hcom('tasks', '--json'))).toMatchObject([
    { subject: 'Delegate', status: 'completed' },
  ]);

  await environment.hcom('stop', one, two);
  parent.release();
  await model.waitForRequest('for-the-parent');
  await agent.waitUntilIdle();
  expect(await environment.listAgents()).toMatchObject([{ name: agent.name, unread_count: 0 }]);
});
