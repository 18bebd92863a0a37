import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitUntil } from '../support/wait-until.ts';
import { createScript, replyText, runShell, writeFile } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { launchRealAgent } from './support/launched-agent.ts';
import { createRealEnvironment, writeTestFile } from './support/real-cli.ts';

test("a claim denies the other CLI's edit before it writes, and edits of an unclaimed file collide", async () => {
  const { environment, model } = await createRealEnvironment(claude, codex);
  const first = await launchRealAgent(environment, 'claude', '--permission-mode', 'acceptEdits');
  const second = await launchRealAgent(environment, 'codex');
  const getProjectPath = (name: string) => join(environment.project, name);
  await first.send(createScript(runShell('hcom claim first.py --reason porting')));
  await second.send(createScript(runShell('hcom claim second.py')));
  await waitUntil(async () => JSON.parse(await environment.hcom('claims', '--json')).length === 2);
  await Promise.all([first.waitUntilIdle(), second.waitUntilIdle()]);

  await first.send(
    createScript(writeFile(getProjectPath('second.py'), 'intruder\n'), writeFile(getProjectPath('free.py'), 'one\n')),
  );
  expect((await model.waitForRequest('second.py is claimed', `hcom send @${second.name}`)).dialect).toBe(
    claude.dialect,
  );
  await waitUntil(() => existsSync(getProjectPath('free.py')));
  await second.send(
    createScript(writeFile(getProjectPath('first.py'), 'intruder\n'), writeFile(getProjectPath('free.py'), 'two\n')),
  );
  expect((await model.waitForRequest('first.py is claimed', 'porting')).dialect).toBe(codex.dialect);
  const getNotifiedDialects = () =>
    new Set(model.turns.filter(({ text }) => text.includes('COLLISION')).map(({ dialect }) => dialect));
  await waitUntil(() => getNotifiedDialects().size === 2);
  expect([existsSync(getProjectPath('first.py')), existsSync(getProjectPath('second.py'))]).toEqual([false, false]);

  await environment.hcom('kill', first.name);
  await second.waitUntilIdle();
  await second.send(createScript(writeFile(getProjectPath('first.py'), 'mine now\n')));
  await waitUntil(
    () => existsSync(getProjectPath('first.py')) && readFileSync(getProjectPath('first.py'), 'utf8') === 'mine now\n',
  );
});

test.each([claude, codex])('$name starts in its worktree without a new trust dialog', async (cli) => {
  const { environment } = await createRealEnvironment(cli);
  const init = 'git init -q && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m first';
  execFileSync('sh', ['-c', init], { cwd: environment.project, env: environment.env });
  const agent = await launchRealAgent(environment, cli.name, '--worktree');
  const directory = join(environment.project, '.hcom-worktrees', agent.name);
  expect(await agent.getRow()).toMatchObject({ status: 'listening', directory });
});

test('Claude spawns, messages, inspects, kills and resumes a Codex agent', async () => {
  const { environment, model } = await createRealEnvironment(claude, codex);
  const parent = await launchRealAgent(environment, 'claude', '--dangerously-skip-permissions');
  const nameFlag = `--name ${parent.name}`;
  const tag = `${parent.name}-api-probe`;
  let turnCount = 0;
  const runInParent = async (...commands: string[]) => {
    const endMarker = `turn-${++turnCount}-ended`;
    await parent.send(createScript(...commands.map(runShell), replyText(endMarker)));
    await parent.waitForScreenText(endMarker);
  };
  const expectParentRequest = async (...texts: string[]) =>
    expect((await model.waitForRequest(...texts)).dialect).toBe(claude.dialect);

  await runInParent(
    `hcom 1 codex --tag ${tag} --go ${nameFlag} --model gpt-6-sol -c 'model_reasoning_effort="medium"' --yolo`,
    `hcom list --json ${nameFlag}`,
  );
  const child = (await environment.listAgents()).find((row) => row.tag === tag);
  const name = child.base_name;
  expect(child).toMatchObject({ tool: 'codex', directory: environment.project, spawned_by: parent.name });
  await expectParentRequest(`Launch ready: ${name}`, `"tag":"${tag}"`, `All 1 instances ready: ${name}`);

  const probe = createScript(
    runShell(`hcom send @${parent.name} -- the api has $((6 * 7)) routes`),
    replyText('probe-finished'),
  );
  // The padding keeps the script token off the child's screen, where the parent's model would read and run it.
  writeTestFile(
    join(environment.project, 'brief.md'),
    `Probe the API.\n\n${'Count its routes. '.repeat(30)}\n${probe}\n`,
  );
  await runInParent(`hcom send @${tag}- --intent request ${nameFlag} --file brief.md`);
  expect((await model.waitForRequest('Probe the API.')).body).toMatchObject({ reasoning: { effort: 'medium' } });
  await expectParentRequest('the api has 42 routes');
  await waitUntil(async () => (await environment.hcom('term', name)).includes('probe-finished'));

  await runInParent(`hcom term ${name} ${nameFlag}`, `hcom kill tag:${tag} ${nameFlag}`);
  await expectParentRequest('probe-finished', `Killed 1 (tag:${tag})`);
  expect(await environment.findAgent(name)).toBeUndefined();

  await runInParent(`hcom r ${name} --go ${nameFlag}`);
  await environment.hcom('send', `@${name}`, '--', 'are you back?');
  expect((await model.waitForRequest('are you back?', 'Probe the API.')).body).toMatchObject({
    reasoning: { effort: 'medium' },
  });
  expect(await environment.hcom('list', '--tree')).toMatch(new RegExp(`${parent.name} .*\n└─ . ${tag}-${name}`));
  await environment.hcom('kill', name);
  await expectParentRequest(`${tag}-${name} is gone: killed by user`);
});
