import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAgentUnderTest } from './contract/agent-under-test.ts';
import { createScript, replyText, runShellWithApproval } from './model/script.ts';
import { pi } from './support/pi.ts';
import { qwen } from './support/qwen.ts';
import { createRealEnvironment, writeTestFile } from './support/real-cli.ts';

test('messages are pasted into Qwen Code, but not into a draft or a dialog', async () => {
  const { environment, model } = await createRealEnvironment(qwen);
  const agent = await startAgentUnderTest(environment, '1', 'qwen');
  await agent.send(`first mail ${createScript(replyText('first answer'))}`);
  await agent.waitForScreenText('first answer');
  expect(model.findRequest(`You are ${agent.name} `, 'first mail')).toBeDefined();

  await agent.waitUntilIdle();
  await agent.type('half a thought');
  const file = join(environment.project, 'unapproved');
  await agent.send(createScript(runShellWithApproval(`touch ${file}`)));
  await agent.waitForRow(/"reason":"draft"/);
  await agent.press('C-u');
  await agent.waitForRow(/"status":"blocked"/);
  expect(model.findRequest('half a thought')).toBeUndefined();

  await agent.send('behind the dialog');
  await agent.waitForRow(/"reason":"dialog","seconds":([2-9]|\d\d)/);
  await agent.press('Escape');
  await model.waitForRequest('behind the dialog');
  expect(existsSync(file)).toBe(false);
});

test('a CLI declared in config.toml receives its first prompt, then messages', async () => {
  const { environment, model } = await createRealEnvironment(pi);
  writeTestFile(join(environment.state, 'config.toml'), '[cli.mine]\ncommand = "pi"\nprompt_flag = ""\n');
  const agent = await startAgentUnderTest(
    environment,
    '1',
    'mine',
    '--hcom-prompt',
    createScript(replyText('first answer')),
  );
  await agent.waitForScreenText('first answer');
  await agent.send('shall we go on? (y/n)');
  await model.waitForRequest(`You are ${agent.name} `, 'shall we go on? (y/n)');
  expect(await agent.getRow()).toMatchObject({ tool: 'mine', hooks_bound: false });
});
