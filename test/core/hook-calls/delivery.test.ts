import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, packageRoot } from '../../support/test-environment.ts';

async function launchBusyAgent() {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment, { tag: 'coder' });
  await agent.submitPrompt();
  const sendMessage = (text: string, ...flags: string[]) =>
    environment.hcom('send', `@${agent.name}`, ...flags, '--', text);
  return { environment, agent, sendMessage };
}

test('a message is delivered once after a tool call, with a notice that shows the user its sender', async () => {
  const { agent, sendMessage } = await launchBusyAgent();
  await sendMessage('ping', '--intent', 'request');
  const { context, reply } = await agent.fireAfterTool();
  expect(context).toMatch(new RegExp(`^<hcom>\n\\[request #\\d+\\] bigboss → coder-${agent.name}:\n> ping\n</hcom>$`));
  expect(reply.systemMessage).toMatch(/bigboss: ping/);
  expect((await agent.fireAfterTool()).context).toBe('');
});

test('short instructions are injected at session start, after /clear and after compaction', async () => {
  const { agent } = await launchBusyAgent();
  for (const source of ['clear', 'compact']) {
    if (source === 'clear') agent.conversationId = 'another-conversation';
    const { context } = await agent.fireHook('SessionStart', { source });
    expect(context).toContain(`You are coder-${agent.name}`);
    expect(context.length).toBeLessThan(1000);
    expect((await agent.submitPrompt()).context).toBe('');
  }
  expect((await agent.getRow()).session_id).toBe('another-conversation');
});

test('the turn-end hook continues the turn once for a message, and not without one', async () => {
  const { agent, sendMessage } = await launchBusyAgent();
  await sendMessage('one more thing');
  expect((await agent.endTurn()).context).toContain('one more thing');
  expect((await agent.getRow()).status).toBe('active');
  expect(await agent.endTurn({ stop_hook_active: true })).toMatchObject({ code: 0, stdout: '' });
  expect((await agent.getRow()).status).toBe('listening');
});

test('turn continuations stop at the limit, and a wake delivers the remaining messages', async () => {
  const { agent, sendMessage } = await launchBusyAgent();
  const contexts = [];
  for (let index = 0; index < 7; index++) {
    await sendMessage(`note ${index}`);
    contexts.push((await agent.endTurn({ stop_hook_active: index > 0 })).context);
  }
  expect(contexts.filter(Boolean)).toHaveLength(6);
  expect((await agent.submitPrompt('<hcom>')).context).toContain('note 6');
});

test('an ack does not continue a turn, and is delivered with the next prompt', async () => {
  const { environment, agent } = await launchBusyAgent();
  await environment.join('bob');
  const { id } = JSON.parse((await agent.run('send', '@bob', '--intent', 'request', '--json', '--', 'do it')).stdout);
  await environment.hcom('send', '--name', 'bob', '--reply-to', `${id}`, '--intent', 'ack', '--', 'on it');
  expect((await agent.endTurn()).context).toBe('');
  expect(await agent.getRow()).toMatchObject({ unread_count: 1, held: null });
  expect((await agent.submitPrompt()).context).toContain('on it');
});

describe.each(['the hub', 'Node'])('served by %s', (server) => {
  test('a hook whose stdout is closed leaves the message unread for the next hook', async () => {
    const { environment, agent, sendMessage } = await launchBusyAgent();
    await sendMessage('do not lose me');
    await environment.hcom('hub', server === 'Node' ? 'stop' : 'start');
    const closed = environment.start(['bash', '-c', 'exec "$0" hook claude >&-', join(packageRoot, 'bin/hcom')], {
      env: agent.env,
      input: agent.buildPayload('UserPromptSubmit', { prompt: 'hi' }),
    });
    await closed.done;
    await agent.waitForAgentState((row) => row.unread_count === 1);
    expect((await agent.fireAfterTool()).context).toContain('do not lose me');
  });

  test('parallel hooks deliver a message once', async () => {
    const { environment, agent, sendMessage } = await launchBusyAgent();
    for (let iteration = 0; iteration < (server === 'Node' ? 2 : 15); iteration++) {
      await sendMessage(`iteration ${iteration}`);
      await environment.hcom('hub', server === 'Node' ? 'stop' : 'start');
      const answers = await Promise.all([agent.fireAfterTool(), agent.fireAfterTool(), agent.fireAfterTool()]);
      expect(answers.filter(({ context }) => context.includes(`iteration ${iteration}`))).toHaveLength(1);
    }
  });

  test.each(['', 'not json', '[]', '{"hook_event_name":"Stop","session_id":7}'])(
    'the invalid payload %j is ignored and does not change the agent',
    async (input) => {
      const { environment, agent } = await launchBusyAgent();
      await environment.hcom('hub', server === 'Node' ? 'stop' : 'start');
      const result = await environment.run(['hook', 'claude'], { env: agent.env, input });
      expect(result).toMatchObject({
        code: 0,
        stdout: '',
        stderr: expect.stringContaining('this hook call was ignored'),
      });
      expect((await agent.getRow()).status).toBe('active');
    },
  );
});

test('messages over the context limit are split across deliveries, in order', async () => {
  const { agent, sendMessage } = await launchBusyAgent();
  for (let index = 0; index < 60; index++) await sendMessage(`<${index}> ${'x'.repeat(index < 52 ? 10 : 3000)}`);
  const contexts = [];
  for (let { context } = await agent.fireAfterTool(); context; { context } = await agent.fireAfterTool())
    contexts.push(context);
  expect(contexts[0]).toContain('[50 new messages]');
  expect(Math.max(...contexts.map(({ length }) => length))).toBeLessThanOrEqual(10_000);
  expect([...contexts.join().matchAll(/<(\d+)>/g)].map(([, index]) => Number(index))).toEqual([...Array(60).keys()]);
});

test('a message over the context limit is truncated, with a command that prints the rest', async () => {
  const { agent, sendMessage } = await launchBusyAgent();
  const body = Array.from({ length: 4000 }, (_, index) => `w${index}😀`).join(' ');
  await sendMessage(body);
  const { context } = await agent.fireAfterTool();
  const [, prefix, command] = /:\n> (w0.*)\n\[cut after .* with: hcom (.*)\]\n<\/hcom>$/s.exec(context);
  const rest = (await agent.run(...command.split(' '))).stdout.replace(/^.*?:\n> /, '').trimEnd();
  expect(context.length).toBeLessThanOrEqual(10_000);
  expect(prefix + rest).toBe(body);
});

test('a stale wake is refused, and costs no turn', async () => {
  const { agent } = await launchBusyAgent();
  await agent.endTurn();
  expect((await agent.submitPrompt('<hcom>')).reply.continue).toBe(false);
  expect((await agent.getRow()).status).toBe('listening');
});

test("subagents neither receive their parent's messages nor change its status", async () => {
  const { agent, sendMessage } = await launchBusyAgent();
  await agent.fireBeforeTool('Agent', { prompt: 'explore' });
  await sendMessage('for the parent');
  await Promise.all(
    ['a1', 'a2'].map(async (agent_id) => {
      const subagent = { agent_id, agent_type: 'Explore' };
      await agent.fireHook('SubagentStart', subagent);
      const { reply } = await agent.fireBeforeTool('Bash', { command: "bash -c 'hcom listen 5'" }, subagent);
      expect(reply.hookSpecificOutput.permissionDecision).toBe('deny');
      expect((await agent.fireAfterTool('Bash', { command: 'ls' }, subagent)).context).not.toContain('for the parent');
      await agent.fireHook('SubagentStop', subagent);
    }),
  );
  expect(await agent.getRow()).toMatchObject({ status: 'active', status_context: 'tool:Agent', unread_count: 1 });
});

test("a nested CLI's hooks and commands do not receive the outer agent's messages", async () => {
  const { environment, agent, sendMessage } = await launchBusyAgent();
  await sendMessage('for the outer one');
  const env = { ...agent.env, CLAUDE_CODE_SESSION_ID: 'nested' };
  const input = agent.buildPayload('UserPromptSubmit', { prompt: 'hi', session_id: 'nested' });
  const hook = await environment.start(['bash', '-c', 'hcom hook claude; true'], { env, input }).done;
  const listen = await environment.run(['listen', '0'], { env: { ...agent.env, CODEX_THREAD_ID: 'nested' } });
  expect(hook.stdout).toBe('');
  expect(listen).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('its own conversation') });
  expect(await agent.getRow()).toMatchObject({ unread_count: 1, session_id: agent.conversationId });
});

test("text in a tool's output cannot change an agent's identity", async () => {
  const { environment, agent } = await launchBusyAgent();
  const other = await launchFakeAgent(environment);
  await environment.hcom('send', `@${other.name}`, '--', 'private');
  const tool_response = `[hcom:${other.name}] HCOM_PROCESS_ID=${other.env.HCOM_PROCESS_ID}`;
  const calls = [{ tool_name: 'Bash', tool_input: { command: 'hcom start' }, tool_use_id: 't', tool_response }];
  expect((await agent.fireHook('PostToolBatch', { tool_calls: calls })).context).toBe('');
  expect((await agent.run('list', 'self', 'name')).stdout).toBe(`${agent.name}\n`);
});

test('prompts, tool calls, edits and status changes are logged as status events', async () => {
  const { environment, agent } = await launchBusyAgent();
  const file = join(environment.project, 'stats.py');
  await agent.fireBeforeTool('Bash', { command: 'npm test' });
  await agent.fireBeforeTool('Write', { file_path: file, content: '' });
  await agent.fireHook('PermissionRequest', { tool_name: 'Write', tool_input: { file_path: file } });
  await agent.fireAfterTool('Write', { file_path: file });
  await agent.endTurn();
  expect(
    (await environment.listEvents('--agent', agent.name, '--type', 'status')).map(({ data }) => data),
  ).toMatchObject([
    { status: 'listening', context: 'start' },
    { status: 'active', context: 'prompt', detail: 'go on' },
    { status: 'active', context: 'tool:Bash', detail: 'npm test' },
    { status: 'active', context: 'tool:Write', detail: file, files: [file] },
    { status: 'blocked', context: 'approval' },
    { status: 'active', context: 'approved:Write' },
    { status: 'listening' },
  ]);
});

test('a send after the turn leaves its sender idle', async () => {
  const { agent } = await launchBusyAgent();
  await agent.endTurn();
  expect((await agent.run('send', '@bigboss', '--', 'done')).stdout).toBe('Sent to: bigboss\n');
  expect((await agent.getRow()).status).toBe('listening');
});

test('a usage limit sets the blocked status and notifies the senders of open requests', async () => {
  const { environment, agent, sendMessage } = await launchBusyAgent();
  await environment.join('ann');
  await sendMessage('first', '--name', 'ann', '--intent', 'request');
  await agent.fireAfterTool();
  await agent.fireHook('StopFailure', {
    error: 'rate_limit',
    last_assistant_message: "You've hit your usage limit · resets 3pm",
  });
  expect(await agent.getRow()).toMatchObject({ status: 'blocked', status_context: 'usage_limit' });
  expect(await environment.readMessages('ann')).toMatchObject([
    { from: '[hcom-events]', text: expect.stringContaining('usage limit') },
  ]);
  expect((await environment.run(['send', `@${agent.name}`, '--', 'more'])).stderr).toContain('usage limit');

  await agent.submitPrompt();
  await agent.fireHook('StopFailure', { error: 'unknown', last_assistant_message: 'API Error: 400' });
  expect(await agent.getRow()).toMatchObject({ status: 'listening', status_context: 'error' });
});

test("a user's BASH_ENV does not reach a hook's reply", async () => {
  const { environment, agent } = await launchBusyAgent();
  const BASH_ENV = join(environment.home, 'noisy.sh');
  writeFileSync(BASH_ENV, 'echo welcome');
  const options = { env: { ...agent.env, BASH_ENV }, input: agent.buildPayload('Stop', { stop_hook_active: false }) };
  const { done } = environment.start([join(environment.home, '.hcom/bin/hcom'), 'hook', 'claude'], options);
  expect(await done).toEqual({ code: 0, stdout: '', stderr: '' });
});
