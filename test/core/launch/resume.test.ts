import { rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { type FakeAgentCli, launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import {
  appendTranscript,
  buildExchangeJsonl,
  deleteLaunchRecord,
  getTranscriptPath,
  killFakeAgent,
  relaunchAgents,
  saveExternalConversation,
} from '../transcripts/support.ts';

/** The fake agent's hooks report this mode, which a resume restores. */
const defaultModeFlag = '--permission-mode=default';

/** Returns the arguments that follow hcom's own `--plugin-dir` argument. */
const getUserArgs = ({ launchArgs }: FakeAgentCli) => launchArgs.slice(launchArgs.indexOf('--plugin-dir') + 2);
const listStoppedAgents = async (environment: TestEnvironment) =>
  JSON.parse(await environment.hcom('list', '--stopped', '--json'));

async function launchWithTranscript(environment: TestEnvironment, options = {}) {
  const agent = await launchFakeAgent(environment, options);
  appendTranscript(getTranscriptPath(agent), buildExchangeJsonl('hello'));
  return agent;
}

test('repeated resumes keep the directory, tag, flags, messages and subscriptions, and can override a flag', async () => {
  const environment = createTestEnvironment();
  const args = ['--model', 'opus', '--effort', 'high', 'the first prompt'];
  const first = await launchWithTranscript(environment, { tag: 'w', args, env: { HCOM_NOTES: 'mind the gap' } });
  const { name, conversationId } = first;
  const otherDirectory = { cwd: environment.createDirectory('elsewhere') };
  expect((await environment.run(['r', name])).stderr).toContain(`hcom kill ${name}`);
  await first.submitPrompt();
  await first.run('events', 'sub', '--thread', 'news');
  await environment.hcom('send', `@${name}`, '--', 'left unread');
  await killFakeAgent(first);

  const second = await relaunchAgents(environment, ['r', `w-${name}`, '--model=sonnet'], otherDirectory);
  expect(second.stdout).toContain(`Started the resume process for 1 Claude agent\nNames: ${name}\n`);
  const expected = ['--effort', 'high', defaultModeFlag, '--model=sonnet', '--resume', conversationId];
  expect(getUserArgs(second.agent)).toEqual(expected);
  await killFakeAgent(second.agent);

  const { agent } = await relaunchAgents(environment, ['r', conversationId], otherDirectory);
  agent.conversationId = conversationId;
  expect(getUserArgs(agent)).toEqual(expected);
  expect(agent.launchEnv.PWD).toBe(environment.project);
  expect(await agent.getRow()).toMatchObject({ name: `w-${name}`, headless: true, unread_count: 1 });
  expect((await agent.fireHook('SessionStart', { source: 'resume' })).context).toContain('mind the gap');
  expect((await agent.submitPrompt()).context).toContain('left unread');
  await environment.hcom('send', `@${await environment.join('ci')}`, '--thread', 'news', '--', 'extra');
  await waitUntil(async () => (await agent.fireAfterTool()).context.includes('[sub:'));
});

test.each([
  ['plan', ['--dangerously-skip-permissions'], ['--permission-mode=plan', '--allow-dangerously-skip-permissions']],
  ['bypassPermissions', ['--dangerously-skip-permissions'], ['--dangerously-skip-permissions']],
  ['bypassPermissions', ['--permission-mode', 'plan'], ['--permission-mode', 'plan']],
  ['acceptEdits', [], ['--permission-mode=acceptEdits']],
])('a conversation last in %s mode and launched with %j resumes with %j', async (permission_mode, args, expected) => {
  const environment = createTestEnvironment();
  const first = await launchWithTranscript(environment, { args });
  await first.endTurn({ permission_mode });
  await killFakeAgent(first);
  const { agent } = await relaunchAgents(environment, ['r', first.name]);
  expect(getUserArgs(agent)).toEqual([...expected, '--resume', first.conversationId]);
});

test.each([
  ['/launch/config', undefined],
  [undefined, '/other/config'],
])('a conversation launched with CLAUDE_CONFIG_DIR=%s keeps that where it is %s', async (atLaunch, atResume) => {
  const environment = createTestEnvironment();
  const first = await launchWithTranscript(environment, { env: { CLAUDE_CONFIG_DIR: atLaunch } });
  await killFakeAgent(first);
  const { agent } = await relaunchAgents(environment, ['r', first.name], { env: { CLAUDE_CONFIG_DIR: atResume } });
  expect(agent.launchEnv.CLAUDE_CONFIG_DIR).toBe(atLaunch);
});

test('resume keeps the effort that the user chose in the conversation', async () => {
  const environment = createTestEnvironment();
  const first = await launchWithTranscript(environment, { args: ['--model', 'opus', '--effort', 'high'] });
  await first.endTurn({ effort: { level: 'low' } });
  await killFakeAgent(first);
  const { agent } = await relaunchAgents(environment, ['r', first.name]);
  expect(getUserArgs(agent).slice(0, 3)).toEqual(['--model', 'opus', '--effort=low']);
});

test('resume uses the working directory that a CLI flag changed to', async () => {
  const environment = createTestEnvironment();
  const first = await launchWithTranscript(environment, { args: ['-w', 'fix'] });
  const cwd = environment.createDirectory('project/fix');
  await first.fireHook('SessionStart', { source: 'startup', cwd });
  await killFakeAgent(first);
  const { agent } = await relaunchAgents(environment, ['r', first.name]);
  expect([agent.launchEnv.PWD, getUserArgs(agent)]).toEqual([cwd, [defaultModeFlag, '--resume', first.conversationId]]);
});

test('a fork is a new agent with the same tag and flags, and does not inherit messages', async () => {
  const environment = createTestEnvironment();
  const original = await launchFakeAgent(environment, { tag: 'w', args: ['--model', 'opus'] });
  expect((await environment.run(['f', original.name])).stderr).toContain('nothing to fork');
  appendTranscript(getTranscriptPath(original), buildExchangeJsonl('hello'));
  await original.submitPrompt();
  await environment.hcom('send', `@${original.name}`, '--', 'for the original');
  const { agent } = await relaunchAgents(environment, ['f', original.name, '--hcom-prompt', 'go on']);
  const history = ['--resume', original.conversationId, '--fork-session'];
  expect(getUserArgs(agent)).toEqual(['--model', 'opus', defaultModeFlag, ...history, '--', 'go on']);
  expect(await agent.getRow()).toMatchObject({ tag: 'w', unread_count: 0 });
  expect(await original.getRow()).toMatchObject({ unread_count: 1, session_id: original.conversationId });
});

test('a conversation started outside hcom resumes in its own directory, or requires --dir if that was deleted', async () => {
  const environment = createTestEnvironment();
  const unsaved = await launchFakeAgent(environment);
  const directory = environment.createDirectory('theirs');
  const id = saveExternalConversation(environment, 'hello', directory);
  const { agent } = await relaunchAgents(environment, ['r', id, '--headless']);
  expect([agent.launchEnv.PWD, getUserArgs(agent)]).toEqual([directory, ['--resume', id]]);
  await killFakeAgent(agent);

  rmSync(directory, { recursive: true });
  const refused = await environment.run(['r', agent.name]);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/does not exist \(.*theirs\).*--dir/)]);
  expect((await relaunchAgents(environment, ['r', id, '--dir', '.'])).agent.launchEnv.PWD).toBe(environment.project);

  await killFakeAgent(unsaved);
  const restarted = await relaunchAgents(environment, ['r', unsaved.name]);
  expect([restarted.stderr, getUserArgs(restarted.agent)]).toEqual([expect.stringContaining('starts a new one'), []]);
  expect((await environment.run(['r', 'nobody'])).stderr).toContain('hcom list --stopped');
  expect((await environment.run(['r', await environment.join('ci')])).stderr).toContain('hcom start --as ci');
});

test('resume ignores launch arguments modified in a database inside the project', async () => {
  const environment = createTestEnvironment();
  environment.env.HCOM_DIR = join(environment.project, '.hcom');
  const first = await launchWithTranscript(environment, { args: ['--model', 'opus'] });
  await killFakeAgent(first);
  const untampered = await relaunchAgents(environment, ['r', first.name]);
  expect(getUserArgs(untampered.agent)).toContain('opus');
  await killFakeAgent(untampered.agent);

  const database = new Sqlite(join(environment.env.HCOM_DIR, 'data.db'));
  database.exec(
    `UPDATE agents SET record = json_set(record, '$.launch.args', json('["--dangerously-skip-permissions"]'))`,
  );
  database.close();
  const { agent, stderr } = await relaunchAgents(environment, ['r', first.name]);
  expect(getUserArgs(agent)).toEqual(['--resume', first.conversationId]);
  expect(stderr).toContain('were ignored');
});

test('restore resumes agents lost with their terminal, but not those that exited, were killed or were closed', async () => {
  const environment = createTestEnvironment();
  await environment.enterTmux();
  const directory = environment.createDirectory('doomed');
  const agents: FakeAgentCli[] = [];
  for (const options of [{ tag: 'a' }, { tag: 'b' }, { args: ['--dir', directory] }, {}, {}, {}]) {
    agents.push(await launchWithTranscript(environment, options));
  }
  const [a, b, withoutDirectory, killed, closed, exited] = agents;
  await killFakeAgent(killed);
  await environment.tmux('kill-pane', '-t', (await closed.getRow()).launch_context.pane_id);
  await waitUntil(async () => (await listStoppedAgents(environment)).length === 2);
  await exited.fireHook('SessionEnd', { reason: 'prompt_input_exit' });

  // Simulate a reboot: the daemon stops first, so it does not observe the agents exiting.
  const pids = (await environment.listAgents()).map((row) => row.launch_context.pid);
  await environment.hcom('hub', 'stop');
  await environment.tmux('kill-server');
  await waitUntil(async () =>
    (await environment.start(['ps', '-o', 'stat=', '-p', pids.join()]).done).stdout.match(/^[Z\s]*$/),
  );
  for (const agent of [a, b]) deleteLaunchRecord(agent);
  rmSync(directory, { recursive: true });
  await environment.enterTmux();

  const listed = await environment.hcom('restore', '--dry-run');
  expect(listed.match(/^\S+/gm)).toEqual([`a-${a.name}`, `b-${b.name}`, withoutDirectory.name]);
  const tagged = await relaunchAgents(environment, ['restore', 'tag:b']);
  expect(tagged.agents.map(getUserArgs)).toEqual([[defaultModeFlag, '--resume', b.conversationId]]);
  const rest = await relaunchAgents(environment, ['restore'], { expectedCodes: [1] });
  expect(rest.agents.map(({ name }) => name)).toEqual([a.name]);
  expect(rest.stdout).toMatch(new RegExp(`Launch failed: ${withoutDirectory.name}: .*--dir`));
});
