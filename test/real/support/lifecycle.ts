import { expect } from 'vitest';
import type { TestEnvironment } from '../../support/test-environment.ts';
import type { ModelRequest, ScriptedModel } from '../model/model.ts';
import { LaunchedAgent } from './launched-agent.ts';
import { createRealEnvironment, type RealCli } from './real-cli.ts';

export async function setUpRealCli(cli: RealCli, env = {}) {
  const { environment, model } = await createRealEnvironment(cli);
  Object.assign(environment.env, env);
  return { environment, model };
}

/** Runs `hcom ARGS`, and returns the one agent that it starts. */
export async function startRealAgent(environment: TestEnvironment, ...args: string[]) {
  const name = /^Names: (\w+)$/m.exec(await environment.hcom(...args))?.[1];
  const row = await environment.findAgent(name);
  return Object.assign(new LaunchedAgent(environment, row.launch_context.pane_id), { name: row.name });
}

/** Waits until the total of `hcom usage` equals the tokens that the model reported for `requests`. */
export async function expectUsage(
  environment: TestEnvironment,
  model: ScriptedModel,
  requests: ModelRequest[],
  ...selectors: string[]
) {
  const totals = Object.entries(model.sumTokens(requests)).map(([kind, count]) => [`${kind}_tokens`, count]);
  const readUsage = async () => JSON.parse(await environment.hcom('usage', ...selectors, '--json'));
  await expect
    .poll(async () => (await readUsage()).total, { timeout: 30_000 })
    .toMatchObject(Object.fromEntries(totals));
  return readUsage();
}
