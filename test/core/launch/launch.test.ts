import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { preparePaths } from '../../../src/core/runtime/paths.ts';
import { RuntimeContext } from '../../../src/core/runtime/runtime-context.ts';
import { findProcess, runPs } from '../../../src/lib/process/process-table.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { findProgram } from '../../../terminals/index.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { patchAgent } from '../../support/runtime.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

const longTimeoutOptions = { env: { HCOM_LAUNCH_TIMEOUT: '60' } };
const installCli = (environment: TestEnvironment, script: string) =>
  writeFileSync(join(environment.bin, 'claude'), `#!/bin/sh\n${script}`, { mode: 0o755 });
const listPaneIds = async (environment: TestEnvironment) =>
  (await environment.tmux('list-panes', '-aF', '#{pane_id}')).trim().split('\n');

test('launch prints agent names and waits for readiness, and kill closes only their panes', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const unrelatedAgent = await launchFakeAgent(environment);
  const before = await listPaneIds(environment);
  const { code, stdout } = await environment.run(['2', 'claude', '--tag', 'my_tag-2', '--terminal', 'tmux'], {
    env: { ...longTimeoutOptions.env, FAKE_AGENT_PROMPT: '1' },
  });
  const [, first, second] =
    /^Started the launch process for 2 Claude agents\nNames: (\w{4}) (\w{4})\nBatch id: [0-9a-f]{8}\nLaunch ready: \w+, \w+ \(2\/2 ready, [\d.]+s\)\.\n$/.exec(
      stdout,
    );
  expect(code).toBe(0);
  expect(await environment.hcom('list', '--names')).toBe(
    `${unrelatedAgent.name}\nmy_tag-2-${first}\nmy_tag-2-${second}\n`,
  );
  expect(await environment.hcom('kill', '@my_tag-2')).toMatch(
    /^(Sent SIGTERM to process group \d+ for '\w+'\n){2}Killed 2 \(@my_tag-2\)\n$/,
  );
  expect(await listPaneIds(environment)).toEqual(before);
  expect(await environment.hcom('list', '--stopped')).toContain('stopped: killed');
  expect((await environment.run(['kill', first])).stderr).toContain('has ended already');
});

test('a CLI that exits immediately fails the launch with its last output', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  installCli(environment, 'echo "error: unknown option $3"; echo "please log in" >&2; exit 3');
  const { code, stdout } = await environment.run(['claude', '--terminal', 'tmux'], longTimeoutOptions);
  expect({ code, stdout }).toEqual({
    code: 1,
    stdout: expect.stringMatching(/Launch failed: \w+: error: unknown option.* \| please log in.*\(batch: \w+\)\.\n$/),
  });
  await waitUntil(async () => (await listPaneIds(environment)).length === 1);
  expect(await environment.listAgents()).toEqual([]);
});

test('launch exits with code 2 while the CLI is still starting or is blocked on a dialog', async () => {
  const environment = createTestEnvironment();
  installCli(environment, 'exec sleep 600');
  const slow = await environment.run(['claude', '--headless'], { env: { HCOM_LAUNCH_TIMEOUT: '0' } });
  expect(slow).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/Still launching after [\d.]+s: \w+ \(0\/1 ready, batch: \w+\)/),
  });
  const asking = await environment.run(
    ['start', '--headless', '--', 'bash', '-c', 'read -p "Overwrite it? [y/N] "'],
    longTimeoutOptions,
  );
  expect(asking).toMatchObject({ code: 2, stdout: expect.stringMatching(/Launch blocked: \w+ waits at .*\(batch/) });
});

test.for([
  { script: 'sleep 1.5; read -p "Overwrite it? [y/N] "', code: 2, result: 'Launch blocked' },
  { script: 'echo Loading; sleep 1.5; read -p "Overwrite it? [y/N] "', code: 2, result: 'Launch blocked' },
  { script: 'sleep 1.5; cat', code: 0, result: 'Launch ready' },
  { script: 'exec sleep 600', code: 0, result: 'Launch ready' },
])('a program is not ready only because its screen is still empty: $script', async ({ script, code, result }) => {
  const launch = await createTestEnvironment().run(
    ['start', '--headless', '--', 'bash', '-c', script],
    longTimeoutOptions,
  );
  expect(launch).toMatchObject({ code, stdout: expect.stringContaining(result) });
});

test('an invalid launch reports the cause and creates no agent or pane', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  expect(await environment.run(['codex'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('npm install -g @openai/codex'),
  });
  installCli(environment, 'exec cat');
  const cases = [
    [['claude', '--dir', 'gone'], `${environment.project}/gone does not exist`],
    [['claude', '--tag', 'a b'], 'a tag must be'],
    [['claude', '--tag', '#(id)'], 'a tag must be'],
    [['0', 'claude'], 'from 1 to 100'],
    [['101', 'claude'], 'from 1 to 100'],
    [['2', 'cluade'], 'Did you mean claude?'],
    [['claude', '--terminal', 'tmxu'], 'tmxu'],
    [['claude', '--run-here'], 'no terminal to run the agent in'],
    [['claude', '--append-system-prompt-file', 'gone.md', '--hcom-prompt', 'x'], 'gone.md'],
  ];
  for (const [args, cause] of cases)
    expect(await environment.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  writeFileSync(join(environment.state, 'config.toml'), '[launch\n');
  expect((await environment.run(['claude'])).stderr).toContain('hcom config --edit');
  expect([
    await environment.listAgents(),
    await environment.hcom('list', '--stopped', '--names'),
    (await listPaneIds(environment)).length,
  ]).toEqual([[], '', 1]);
});

test('--terminal print outputs an equivalent launch command, with options before or after the count', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  installCli(environment, 'printf "<%s>" "$PWD" "$@" >"$HOME/part"; mv "$HOME/part" "$HOME/args"; exec cat');
  const hcomArgs = [
    '--terminal',
    'print',
    '--dir',
    environment.createDirectory('elsewhere'),
    '--tag',
    'web',
    '--hcom-prompt',
    "it's",
  ];
  const line = await environment.hcom('--go', '2', 'claude', ...hcomArgs, '-x', '--', '--dir', 'theirs');
  expect(await environment.listAgents()).toEqual([]);
  await environment.tmux('send-keys', line);
  await waitUntil(() => existsSync(join(environment.home, 'args')));
  expect(readFileSync(join(environment.home, 'args'), 'utf8')).toMatch(
    /^<[^>]*elsewhere>.*<-x><--dir><theirs>.*<it's>/s,
  );
  expect(await environment.listAgents()).toMatchObject([{ tag: 'web' }]);
});

test('launch and status each run every tmux probe at most once', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  await environment.getDaemonPid();
  installCli(environment, 'exec cat');
  const calls = join(environment.root, 'calls');
  const spy = `#!/bin/sh\necho "$*" >>'${calls}'\nexec '${findProgram('tmux', environment.env)}' "$@"`;
  writeFileSync(join(environment.bin, 'tmux'), spy, { mode: 0o755 });
  for (const args of [['status'], ['claude']]) {
    writeFileSync(calls, '');
    await environment.run(args, { env: { HCOM_LAUNCH_TIMEOUT: '0' } });
    const probes = readFileSync(calls, 'utf8').match(/has-session|^-V$/gm);
    expect(probes).toContain('has-session');
    expect(probes).toEqual([...new Set(probes)]);
  }
});

test("a spawned agent gets the user's API keys and arguments, and none of its parent's identity variables", async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const globals = await environment.tmux('show-environment', '-g');
  await environment.hcom('config', 'claude_args', '--model "big one"');
  await environment.hcom('config', 'name_export', 'WHO');
  writeFileSync(join(environment.state, 'env'), '\uFEFF# keys\r\nFROM_FILE=yes\r\n');
  const parent = await launchFakeAgent(environment, { tag: 'lead' });
  const env = { ...parent.env, HCOM_TAG: 'kid', ANTHROPIC_API_KEY: 'dummy', CLAUDE_CONFIG_DIR: '/elsewhere' };
  const child = await launchFakeAgent(environment, { env, args: ['-x', "it's $HOME;", '--go', '--', '--tag'] });
  expect(child.launchArgs.slice(-5)).toEqual(['--model', 'big one', '-x', "it's $HOME;", '--tag']);
  expect(child.launchEnv).toMatchObject({
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CONFIG_DIR: '/elsewhere',
    FROM_FILE: 'yes',
    WHO: `kid-${child.name}`,
  });
  expect(
    Object.keys(child.launchEnv).filter((name) =>
      /^(CLAUDECODE|CLAUDE_CODE_SESSION_ID|HCOM_TAG|HCOM_FRONT)$/.test(name),
    ),
  ).toEqual([]);
  expect(child.env.HCOM_PROCESS_ID).not.toBe(parent.env.HCOM_PROCESS_ID);
  expect((await child.getRow()).spawned_by).toBe(parent.name);
  expect(await environment.tmux('show-environment', '-g')).toBe(globals);
  expect(child.launchArgs.join()).not.toMatch(/hcom (term|config|kill|start|\*)/);
});

test("a launch without options execs in the user's terminal, and kill leaves the pane open", async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  installCli(environment, 'exec cat');
  const shell = Number(await environment.tmux('display', '-p', '#{pane_pid}'));
  await environment.tmux('send-keys', 'hcom claude', 'Enter');
  const { base_name, launch_context } = await waitUntil(async () =>
    (await environment.listAgents()).find((row) => row.process_bound),
  );
  const command = async () =>
    (await environment.start(['ps', '-o', 'comm=', '-p', `${launch_context.pid}`]).done).stdout;
  await waitUntil(async () => (await command()).endsWith('cat\n'));
  expect([launch_context.pane_id, findProcess(launch_context.pid).parent]).toEqual([environment.env.TMUX_PANE, shell]);
  await environment.hcom('kill', base_name);
  expect(await listPaneIds(environment)).toEqual([environment.env.TMUX_PANE]);
});

test('kill terminates the process tree, including processes that ignore signals or call setsid, but not the daemon', async () => {
  const environment = createTestEnvironment();
  const script = `trap "" TERM HUP; perl -MPOSIX -e 'setsid; sleep 600' & echo $! >pids; sleep 600 & echo $! $$ >>pids; echo begun; exec cat`;
  await environment.run(['start', '--as', 'tough', '--headless', '--', 'bash', '-c', script], longTimeoutOptions);
  await waitUntil(async () => (await environment.hcom('term', 'tough')).includes('begun'));
  const daemonPid = await environment.getDaemonPid();
  const pids = readFileSync(join(environment.project, 'pids'), 'utf8').trim().split(/\s+/).map(Number);
  expect(
    runPs(['-p', pids.join()])
      .map(({ pid }) => pid)
      .sort(),
  ).toEqual(pids.toSorted());
  await environment.hcom('kill', 'tough');
  expect([pids.filter(findProcess), await environment.getDaemonPid()]).toEqual([[], daemonPid]);
});

test('kill does not signal a reused pid, and a live agent is not stopped for inactivity', async () => {
  const environment = createTestEnvironment();
  const [reused, quiet] = [await launchFakeAgent(environment), await launchFakeAgent(environment)];
  const unrelatedProcess = environment.start(['sleep', '600']);
  await environment.hcom('hub', 'stop');
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  const { start } = findAgent(runtime.store, reused.name).process;
  const nineHoursAgo = Date.now() - 9 * 3_600_000;
  patchAgent(runtime.store, reused.name, { process: { pid: unrelatedProcess.child.pid, start: `${start}0` } });
  patchAgent(runtime.store, quiet.name, { statusAt: nineHoursAgo, createdAt: nineHoursAgo });
  runtime.close();
  await environment.run(['kill', reused.name]);
  await waitUntil(async () => (await environment.listAgents()).length === 1);
  await environment.getDaemonPid();
  expect(findProcess(unrelatedProcess.child.pid)).toBeDefined();
  await environment.hcom('send', `@${quiet.name}`, '--', 'still there?');
  expect((await quiet.submitPrompt()).context).toContain('still there?');
});

test('closing a pane stops its agent, and stop keeps the process running so that start can rejoin', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const [closed, stopped] = [await launchFakeAgent(environment), await launchFakeAgent(environment)];
  await environment.tmux('kill-pane', '-t', (await closed.getRow()).launch_context.pane_id);
  await waitUntil(async () => !(await closed.getRow()));
  expect(existsSync(closed.launchArgs[closed.launchArgs.indexOf('--plugin-dir') + 1])).toBe(false);

  await stopped.run('stop');
  expect(await environment.listAgents()).toEqual([]);
  expect((await stopped.run('start')).stdout).toContain(`[hcom:${stopped.name}]`);
  expect((await stopped.run('start')).stdout).toContain(`[hcom:${stopped.name}]`);
  expect(await environment.listAgents()).toHaveLength(1);
});

test('the first list after a reboot shows no dead agent', async () => {
  const environment = createTestEnvironment();
  const { pid } = (await (await launchFakeAgent(environment)).getRow()).launch_context;
  await environment.hcom('hub', 'stop');
  process.kill(pid);
  await waitUntil(() => !findProcess(pid));
  expect(await environment.listAgents()).toEqual([]);
});

test('permission to run hcom start does not let an agent run an arbitrary program', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const expectedError = { code: 1, stderr: expect.stringContaining('hcom --go start') };
  expect(await agent.run('start', '--go', '--headless', '--', 'cat')).toMatchObject(expectedError);
  expect(await environment.run(['start', 'cat'], { env: { CLAUDECODE: '1' } })).toMatchObject(expectedError);
  expect((await agent.run('--go', 'start', '--headless', '--', 'cat')).stdout).toContain('1 cat agent');
});
