import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createScript, failWithStatus, replyText, runShell } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { expectUsage, setUpRealCli, startRealAgent } from './support/lifecycle.ts';

describe.each([
  { cli: claude, print: ['-p'] },
  { cli: codex, print: ['exec', '--skip-git-repo-check'] },
])('$cli.name', ({ cli, print }) => {
  test('print mode starts a turn per message, has no pane, and logs each step once', async () => {
    const { environment, model } = await setUpRealCli(cli);
    const agent = await startRealAgent(
      environment,
      cli.name,
      ...print,
      `origin ${createScript(runShell('echo hi'), replyText('done'))}`,
    );
    await model.waitForRequest('origin');
    await agent.waitUntilIdle();
    await agent.send(createScript(runShell('hcom send @bigboss -- from-print-mode')));
    await model.waitForRequest('origin', 'Sent to: bigboss');
    await agent.waitUntilIdle();
    await agent.send(createScript(failWithStatus(400)));
    await agent.waitForRow(/"status_context":"error"/);

    const row = await agent.getRow();
    expect(row).toMatchObject({ headless: true, unread_count: 0 });
    expect(row.launch_context.pane_id).toBeUndefined();
    expect(readFileSync(row.background_log_file, 'utf8')).toContain(row.session_id);
    const steps = (await environment.listEvents('--agent', agent.name, '--type', 'status')).map(({ data }) => data);
    expect(steps.filter(({ detail }) => detail?.includes('echo hi'))).toHaveLength(1);
    expect(steps.filter(({ context }) => context === 'error')).toHaveLength(1);
    const { total } = await expectUsage(environment, model, model.turns);
    expect(total.cost_usd > 0).toBe(cli === claude);

    await environment.hcom('kill', agent.name);
    await (await startRealAgent(environment, 'r', agent.name)).send('after-resume');
    await model.waitForRequest('origin', 'after-resume');
  });
});

test("Claude Code's print mode works from its output stream alone when hooks are disabled", async () => {
  const { environment, model } = await setUpRealCli(claude);
  const args = ['--settings', '{"disableAllHooks":true}', '-p', `origin ${createScript(runShell('echo hi'))}`];
  const agent = await startRealAgent(environment, 'claude', ...args);
  await agent.send('by-prompt');
  await model.waitForRequest('origin', `You are ${agent.name}`, 'by-prompt');
  await agent.waitForRow(/"status":"listening".*"unread_count":0/);
  const steps = await environment.listEvents('--agent', agent.name, '--type', 'status');
  expect(steps.filter(({ data }) => data.context === 'tool:Bash')).toHaveLength(1);
  await expectUsage(environment, model, model.turns);
});
