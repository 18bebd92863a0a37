import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callTool, createPause, createScript, runShell } from './model/script.ts';
import { claude } from './support/claude.ts';
import { countOccurrences, testDelivery } from './support/delivery.ts';
import { launchRealAgent } from './support/launched-agent.ts';
import { createRealEnvironment, writeTestFile } from './support/real-cli.ts';

testDelivery(claude, {
  hooksFile: '.claude/settings.json',
  bypassFlag: '--dangerously-skip-permissions',
  trustFile: '.claude.json',
  printArgs: ['-p'],
  bindSubmitToCtrlJ: (home) =>
    writeTestFile(join(home, '.claude/keybindings.json'), {
      bindings: [{ context: 'Chat', bindings: { enter: 'chat:newline', 'ctrl+j': 'chat:submit' } }],
    }),
});

test("the user's settings and flags apply together with hcom's, and the settings files are unchanged", async () => {
  const { environment, model } = await createRealEnvironment(claude);
  const buildEchoHook = (text: string) => ({
    UserPromptSubmit: [{ hooks: [{ type: 'command', command: `echo ${text}` }] }],
  });
  const files = [join(environment.home, '.claude/settings.json'), join(environment.project, '.claude/settings.json')];
  writeTestFile(files[0], { permissions: { defaultMode: 'default' }, hooks: buildEchoHook('from-home') });
  writeTestFile(files[1], { hooks: buildEchoHook('from-project') });
  const readSettings = () => files.map((file) => readFileSync(file, 'utf8'));
  const before = readSettings();
  const id = '11111111-2222-4333-8444-555555555555';
  const agent = await launchRealAgent(
    environment,
    'claude',
    createScript(runShell('touch theirs'), runShell('hcom send @bigboss -- from-the-agent'), runShell('hcom kill all')),
    ...['--settings', JSON.stringify({ hooks: buildEchoHook('from-flag') }), '--session-id', id],
    ...[
      '--hcom-system-prompt',
      'our-rule',
      '--append-system-prompt',
      'their-rule',
      '--allowedTools',
      'Bash(touch theirs)',
    ],
  );

  await model.waitForRequest('from-home', 'from-project', 'from-flag', 'their-rule', 'our-rule', agent.name);
  await agent.waitForScreenText(/hcom kill all.*Do you want to proceed/s);
  expect(existsSync(join(environment.project, 'theirs'))).toBe(true);
  expect(await environment.hcom('events', '--type', 'message', '--from', agent.name)).toContain('from-the-agent');
  expect(await agent.getRow()).toMatchObject({ session_id: id });
  await environment.hcom('kill', agent.name);
  expect(readSettings()).toEqual(before);
});

test('repeated wakes preserve a draft, in every permission mode that Shift+Tab selects', async () => {
  const { environment, model } = await createRealEnvironment(claude);
  const agent = await launchRealAgent(environment, 'claude', '--allow-dangerously-skip-permissions');
  await agent.type('half a thought');
  for (const mode of ['accept edits', 'plan mode', 'bypass permissions', 'auto mode', 'manual mode']) {
    await agent.press('BTab');
    await agent.waitForScreenText(`${mode} on`);
    await agent.send(`mail in ${mode}`);
    await model.waitForRequest(`mail in ${mode}`);
    await agent.waitUntilIdle();
  }
  expect(await agent.captureScreen()).toMatch(/❯\shalf a thought/);
  expect(model.findRequest('half a thought')).toBeUndefined();
});

test("every wake uses Claude Code's inbox until the user sets crossSessionInbound to hold", async () => {
  const { environment, model } = await createRealEnvironment(claude);
  const agent = await launchRealAgent(environment, 'claude');
  const deliverAndCountInboxWakes = async (text: string) => {
    await agent.send(text);
    const request = await model.waitForRequest(text);
    await agent.waitUntilIdle();
    return countOccurrences(request, 'Another Claude session sent a message');
  };
  await agent.type('half a thought');
  expect([
    await deliverAndCountInboxWakes('mail-1'),
    await deliverAndCountInboxWakes('mail-2'),
    await deliverAndCountInboxWakes('mail-3'),
  ]).toEqual([1, 2, 3]);
  writeTestFile(join(environment.project, '.claude/settings.local.json'), { crossSessionInbound: 'hold' });
  expect(await deliverAndCountInboxWakes('mail-4')).toBe(3);
  expect(await agent.captureScreen()).not.toContain('Held');
});

test("subagents and a nested Claude neither consume nor duplicate the agent's messages", async () => {
  const { environment, model } = await createRealEnvironment(claude);
  const agent = await launchRealAgent(environment, 'claude', '--dangerously-skip-permissions');
  const { session_id } = await agent.getRow();
  const [parent, ...children] = [createPause(), createPause(), createPause(), createPause()];
  const childScripts = children.map((pause, index) =>
    createScript(pause, runShell(`hcom send @bigboss -- hi; echo child-$((${index}))-ran`)),
  );
  const spawnSubagent = (prompt: string) =>
    callTool('Agent', { description: 'help', prompt, subagent_type: 'general-purpose' });
  const nested = `claude -p ${childScripts[2]} --dangerously-skip-permissions </dev/null >/dev/null 2>&1 &`;
  await agent.submit(
    createScript(spawnSubagent(childScripts[0]), spawnSubagent(childScripts[1]), runShell(nested), parent),
  );
  await Promise.all([parent, ...children].map((pause) => pause.reached));

  await agent.send('for-the-parent');
  for (const pause of children) pause.release();
  await Promise.all(children.map((_, index) => model.waitForRequest(`child-${index}-ran`)));
  expect(model.findRequest('for-the-parent')).toBeUndefined();
  parent.release();
  await model.waitForRequest('for-the-parent', agent.name);
  await agent.waitUntilIdle();
  expect(Math.max(...model.turns.map((request) => countOccurrences(request, 'for-the-parent')))).toBe(1);
  expect(await agent.getRow()).toMatchObject({ session_id, unread_count: 0 });
});
