import { describe, expect, test } from 'vitest';
import { waitUntil } from '../support/wait-until.ts';
import { createScript, replyText } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { launchRealAgent } from './support/launched-agent.ts';
import { expectUsage, setUpRealCli, startRealAgent } from './support/lifecycle.ts';

describe.each([
  { cli: claude, flags: ['--model', 'sonnet'], modelName: /sonnet/ },
  { cli: codex, flags: ['--model', 'gpt-6-luna'], modelName: /gpt-6-luna/ },
])('$cli.name', ({ cli, flags, modelName }) => {
  test('an agent is read, resumed, forked and restored, and each token counts once', async () => {
    const { environment, model } = await setUpRealCli(cli);
    const first = await launchRealAgent(
      environment,
      cli.name,
      '--tag',
      'w',
      ...flags,
      '--hcom-prompt',
      `origin ${createScript(replyText('noted'))}`,
    );
    const { name } = first;
    const readExchanges = async (agentName: string) =>
      JSON.parse(await environment.hcom('transcript', agentName, '--json'));
    await waitUntil(async () => (await readExchanges(name))[0]?.action === 'noted');
    await first.waitUntilIdle();
    await environment.hcom('kill', name);

    const resumed = await startRealAgent(environment, 'r', name, '--terminal', 'tmux');
    await resumed.send('after-resume');
    expect((await model.waitForRequest('origin', 'after-resume')).body.model).toMatch(modelName);
    await resumed.waitUntilIdle();
    expect(await environment.hcom('list', '-v')).toMatch(modelName);

    const fork = await startRealAgent(environment, 'f', name, '--terminal', 'tmux');
    await fork.send('in-the-fork');
    const forked = await model.waitForRequest('origin', 'in-the-fork', `You are ${fork.name}`);
    await fork.waitUntilIdle();
    await expect.poll(() => readExchanges(fork.name), { timeout: 30_000 }).toHaveLength(3);
    await expectUsage(environment, model, [forked], fork.name);
    await fork.submit(cli === claude ? '/exit' : '/quit');
    await waitUntil(async () => !(await fork.getRow()));

    await environment.tmux('kill-server');
    await waitUntil(async () => !(await resumed.getRow()));
    await environment.enterTmux();
    const restored = await startRealAgent(environment, 'restore');
    expect(restored.name).toBe(name);
    await restored.send('after-restore');
    expect((await model.waitForRequest('after-resume', 'after-restore')).text).not.toContain('in-the-fork');
    const { agents } = await expectUsage(environment, model, model.turns, 'tag:w');
    expect(agents[0].context_tokens / agents[0].context_window).toBe(agents[0].context_fill);
  });

  test('the stop gate continues the turn once, and open requests survive compaction', async () => {
    const { environment, model } = await setUpRealCli(cli, { HCOM_STOP_GATE: 'true', HCOM_COMPACT_NOTES: 'port-8123' });
    const agent = await launchRealAgent(environment, cli.name);
    await agent.send('check-the-parser', '--intent', 'request');
    await model.waitForRequest('with these still open');
    await agent.waitUntilIdle();
    expect(model.turns).toHaveLength(2);

    await agent.waitUntilReady();
    await agent.submit('/compact');
    const readSummary = () => environment.run(['transcript', agent.name, '--summary', '--json']);
    await waitUntil(async () => (await readSummary()).code === 0, { describe: () => agent.captureScreen() });
    expect(JSON.parse((await readSummary()).stdout).summary).toBe('ok');
    const hasCompactionAdvice = model.requests.some(
      ({ isAuxiliary, text }) => isAuxiliary && /Keep this.*check-the-parser.*port-8123/s.test(text),
    );
    expect(hasCompactionAdvice).toBe(cli === claude);
    await agent.waitUntilIdle();
    await agent.send('after-compaction');
    expect((await model.waitForRequest('after-compaction')).text).toMatch(
      /on an hcom team.*check-the-parser.*port-8123/s,
    );
  });
});
