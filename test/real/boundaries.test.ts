// What a launch by hcom must not pass to child processes, and which user settings it must not override.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAgentUnderTest } from './contract/agent-under-test.ts';
import { createPause, createScript, replyText, runShell } from './model/script.ts';
import { codebuddy } from './support/codebuddy.ts';
import { copilot } from './support/copilot.ts';
import { gemini } from './support/gemini.ts';
import { opencode } from './support/opencode.ts';
import { createRealEnvironment, writeTestFile } from './support/real-cli.ts';

test.each([
  { cli: gemini, permissive: '--yolo', nested: 'gemini -p' },
  { cli: opencode, permissive: '--auto', nested: 'opencode run' },
  { cli: codebuddy, permissive: '-y', nested: 'codebuddy -p' },
])(
  "a nested $cli.name inherits the agent's environment variables but receives none of its messages",
  async ({ cli, permissive, nested }) => {
    const { environment, model } = await createRealEnvironment(cli);
    const agent = await startAgentUnderTest(environment, '1', cli.name, permissive);
    const pause = createPause();
    await agent.send(
      createScript(
        pause,
        runShell(`${environment.bin}/${nested} 'inner ${createScript(replyText('inner answer'))}' </dev/null`),
        replyText('outer'),
      ),
    );
    await pause.reached;
    const { session_id } = await agent.getRow();
    await agent.send('for the outer one');
    pause.release();

    const inner = await model.waitForRequest('inner script');
    expect(inner.text).not.toMatch(/for the outer one|on an hcom team/);
    await model.waitForRequest('inner answer', 'for the outer one');
    expect(await agent.getRow()).toMatchObject({ session_id });
  },
);

test.each([
  { cli: gemini, args: [] },
  { cli: opencode, args: [] },
  { cli: copilot, args: ['--deny-tool=shell(hcom:*)'] },
  { cli: codebuddy, args: ['--disallowedTools=Bash(hcom:*)'] },
])("$cli.name applies the user's deny rule to a command that hcom approves", async ({ cli, args }) => {
  const { environment, model } = await createRealEnvironment(cli);
  const rule = 'toolName = "run_shell_command"\ncommandPrefix = "hcom"\ndecision = "deny"\npriority = 1';
  writeTestFile(join(environment.home, '.gemini/policies/mine.toml'), `[[rule]]\n${rule}\n`);
  environment.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ permission: { bash: { '*': 'ask', 'hcom *': 'deny' } } });
  await environment.join('boss');
  const agent = await startAgentUnderTest(environment, '1', cli.name, ...args);
  await agent.send(createScript(runShell('hcom send @boss -- forbidden'), replyText('turn over')));
  await agent.waitForScreenText('turn over');
  expect(model.turns).toHaveLength(2);
  expect(await environment.readMessages('boss')).toEqual([]);
});
