import { existsSync } from 'node:fs';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { test } from 'vitest';
import { writeHooks } from '../features/user-hooks/support.ts';
import { startAgentUnderTest } from '../real/contract/agent-under-test.ts';
import { createScript, runShell } from '../real/model/script.ts';
import { claude } from '../real/support/claude.ts';
import { codebuddy } from '../real/support/codebuddy.ts';
import { codex } from '../real/support/codex.ts';
import { copilot } from '../real/support/copilot.ts';
import { gemini } from '../real/support/gemini.ts';
import { kilo } from '../real/support/kilo.ts';
import { opencode } from '../real/support/opencode.ts';
import { pi } from '../real/support/pi.ts';
import { prepareRealClis, type RealCli } from '../real/support/real-cli.ts';
import { TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';

const launches = new PQueue({ concurrency: 2 });

/** Submits a prompt under a user hook that hangs. `waitForHookTimeout` waits until hcom has timed that hook out. */
async function startWithHangingHook(
  cli: RealCli,
  trigger: string,
  buildPrompt: (environment: TestEnvironment) => string,
  onTestFinished,
) {
  const environment = new TestEnvironment();
  onTestFinished(() => environment.close());
  const { model } = await prepareRealClis(environment, cli);
  const markerPath = join(environment.root, 'asked');
  const run = `touch '${markerPath}'; exec sleep 900`;
  writeHooks(environment.state, [{ name: 'stuck', trigger, run, timeout_secs: 600, on_error: 'deny' }]);
  const agent = await launches.add(async () => {
    const agent = await startAgentUnderTest(environment, '1', cli.name);
    await agent.type(buildPrompt(environment));
    // A CLI ignores an Enter that comes right after a paste.
    const isSubmitted = () => existsSync(markerPath) || agent.press('Enter').then(() => model.turns.length > 0);
    await waitUntil(isSubmitted, { everyMs: 1000, describe: () => agent.captureScreen() });
    return agent;
  });
  const readHookLog = () => environment.hcom('hooks', 'log', 'stuck');
  const waitForHookTimeout = (hasProceeded: () => unknown) =>
    waitUntil(async () => (await hasProceeded()) || readHookLog(), {
      timeout: 660_000,
      everyMs: 2000,
      describe: () => agent.captureScreen(),
    });
  return { environment, model, agent, waitForHookTimeout };
}

const clis = [claude, codex, gemini, opencode, kilo, copilot, pi, codebuddy];

// A CLI whose own hook timeout expired before hcom's would proceed as if the user hook had allowed the action.
test.concurrent.for(clis)(
  '$name waits for the timeout of a user hook on a tool call',
  async (cli, { expect, onTestFinished }) => {
    const buildPrompt = ({ project }) => createScript(runShell(`touch ${project}/ran`));
    const { environment, model, agent, waitForHookTimeout } = await startWithHangingHook(
      cli,
      'pre_tool',
      buildPrompt,
      onTestFinished,
    );
    const hasProceeded = async () =>
      existsSync(join(environment.project, 'ran')) || (await agent.getRow()).status === 'blocked';
    await waitForHookTimeout(hasProceeded);
    expect(await hasProceeded()).toBe(false);
    await model.waitForRequest('stuck');
  },
);

test.concurrent.for(clis)(
  '$name waits for the timeout of a user hook on a prompt',
  async (cli, { expect, onTestFinished }) => {
    const buildPrompt = () => 'not for the model';
    const { model, agent, waitForHookTimeout } = await startWithHangingHook(
      cli,
      'user_prompt_submit',
      buildPrompt,
      onTestFinished,
    );
    await waitForHookTimeout(() => model.findRequest(buildPrompt()));
    expect(model.findRequest(buildPrompt())?.text).toBeUndefined();
    await agent.waitForScreenText('stuck');
  },
);
