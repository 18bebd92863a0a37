import { expect, test } from 'vitest';
import { addNameOption } from '../../../src/core/hook-calls/hcom-calls.ts';
import { type FakeAgentCli, launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

function createSubagent(parent: FakeAgentCli, id: string) {
  const fields = { agent_id: id, agent_type: 'general-purpose' };
  const runPreToolHook = async (command: string) =>
    (await parent.fireBeforeTool('Bash', { command }, fields)).reply.hookSpecificOutput;
  return {
    runPreToolHook,
    /** Runs a command as its CLI would, with the hook's changes. */
    async runShell(command: string) {
      const line = (await runPreToolHook(command))?.updatedInput?.command ?? command;
      return (await parent.environment.start(['bash', '-c', line], { env: parent.env }).done).stdout;
    },
    readContext: async () => (await parent.fireAfterTool('Bash', { command: 'ls' }, fields)).context,
    end: () => parent.fireHook('SubagentStop', fields),
  };
}

test("two subagents exchange messages under their own names without affecting the parent's name, status or mailbox", async () => {
  const environment = createTestEnvironment();
  const parent = await launchFakeAgent(environment);
  const [firstName, secondName] = [1, 2].map((number) => `${parent.name}_general_purpose_${number}`);
  const [first, second] = [createSubagent(parent, 'a1'), createSubagent(parent, 'a2')];
  await parent.submitPrompt();
  await environment.hcom('send', `@${parent.name}`, '--', 'for the parent');
  const { status, status_context, session_id } = await parent.getRow();

  await first.runShell('hcom list');
  expect(await environment.listAgents()).toHaveLength(1);
  expect(await first.runShell('hcom start --name a1')).toContain(`[hcom:${firstName}]`);
  await second.runShell(`hcom send @${firstName} -- 'run hcom send; hcom list'`);
  expect(await environment.findAgent(secondName)).toMatchObject({
    parent_name: parent.name,
    agent_id: 'a2',
    status: 'active',
  });
  expect(await first.readContext()).toContain(`${secondName} → ${firstName}:\n> run hcom send; hcom list\n</hcom>`);

  const pendingEnd = second.end();
  await waitUntil(async () => (await environment.findAgent(secondName)).status === 'listening');
  expect(await first.runShell('hcom start --as scout')).toContain('[hcom:scout]');
  await first.runShell(`hcom send @${secondName} -- one more thing`);
  expect((await pendingEnd).context).toContain(`scout → ${secondName}:\n> one more thing`);

  await environment.hcom('config', '-i', parent.name, 'subagent_timeout', '1');
  expect((await Promise.all([first.end(), second.end()])).map(({ context }) => context)).toEqual(['', '']);
  expect(await environment.listAgents()).toMatchObject([
    { name: parent.name, status, status_context, session_id, unread_count: 1 },
  ]);
  expect((await parent.fireAfterTool()).context).toContain('for the parent');
});

test('a subagent cannot send or listen as its parent, and stops when it is interrupted or its parent stops', async () => {
  const environment = createTestEnvironment();
  const parent = await launchFakeAgent(environment);
  const child = createSubagent(parent, 'a1');
  for (const command of [`hcom send --name ${parent.name} @bigboss -- hi`, "bash -c 'hcom listen 1'"]) {
    expect(await child.runPreToolHook(command)).toMatchObject({ permissionDecision: 'deny' });
  }
  await parent.submitPrompt();
  await environment.hcom('send', `@${parent.name}`, '--', 'for the parent');
  expect(await child.runShell('hcom listen 1')).toBe('');
  expect(await parent.getRow()).toMatchObject({ unread_count: 1 });

  await createSubagent(parent, 'a2').runPreToolHook('hcom send @bigboss -- hi');
  await parent.endTurn({ background_tasks: [{ id: 'a2', type: 'subagent' }] });
  expect((await environment.listAgents()).map(({ agent_id }) => agent_id)).toEqual([null, 'a2']);
  await environment.hcom('kill', parent.name);
  expect(await environment.listAgents()).toEqual([]);
});

test.each([
  ['hcom send @a -- hi', 'hcom send --name N @a -- hi'],
  [
    'cd x && ~/.hcom/bin/hcom listen 5 | cat; A=1 hcom list',
    'cd x && ~/.hcom/bin/hcom listen --name N 5 | cat; A=1 hcom list --name N',
  ],
  ['hcom send @a -- "x; hcom stop" \'\nhcom stop\'', 'hcom send --name N @a -- "x; hcom stop" \'\nhcom stop\''],
  [
    "hcom send @a <<'END'\nhcom stop\nEND\nhcom list",
    "hcom send --name N @a <<'END'\nhcom stop\nEND\nhcom list --name N",
  ],
  ['hcom send @a -- use --name x', 'hcom send --name N @a -- use --name x'],
  ['hcom --name N send @a -- hi', 'hcom --name N send @a -- hi'],
  ['grep hcom README.md', 'grep hcom README.md'],
])('addNameOption changes each hcom call but no quoted text: %j', (command, expected) => {
  expect(addNameOption(command, 'N')).toBe(expected);
});

test('a subagent can receive messages when its parent has a name of the maximum length', async () => {
  const environment = createTestEnvironment();
  const parent = await launchFakeAgent(environment);
  const longest = 'p'.repeat(64);
  await parent.run('start', '--as', longest);
  const child = createSubagent(parent, 'a1');
  await child.runShell('hcom send @bigboss -- here');
  const { name, parent_name } = (await environment.listAgents()).find(({ agent_id }) => agent_id);
  expect(parent_name).toBe(longest);
  await environment.hcom('send', `@${name}`, '--', 'for the child');
  expect(await child.readContext()).toContain('for the child');
});

test("a subagent's script that runs listen never consumes its parent's messages", async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const runScriptAsSubagent = async () => {
    await agent.fireBeforeTool('Bash', { command: 'bash poll.sh' }, { agent_id: 'a1', agent_type: 'Explore' });
    return agent.run('listen', '0');
  };
  await environment.hcom('send', `@${agent.name}`, '--', 'for the parent');
  await agent.fireBeforeTool('Agent', {});
  expect(await runScriptAsSubagent()).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('its parent'),
  });
  // While the parent runs a command too, hcom cannot tell whose `listen` it is.
  await agent.fireBeforeTool();
  expect(await runScriptAsSubagent()).toMatchObject({ code: 0 });
  expect((await agent.fireAfterTool()).context).toContain('for the parent');
});
