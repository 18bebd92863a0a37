import { existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { killFakeAgent } from '../transcripts/support.ts';

const getSettingsPath = (environment: TestEnvironment) =>
  join(environment.createDirectory('home/.claude'), 'settings.json');

/** Simulates a Claude Code that hcom did not launch: its `hcom start`, and the hooks in its settings file. */
function createUnmanagedCli(environment: TestEnvironment, id = 'own-conversation') {
  const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: id };
  return {
    start: async (...args: string[]) =>
      /^\[hcom:(\w+)\]/.exec((await environment.run(['start', ...args], { env })).stdout)?.[1],
    async fireHook(event: string, fields = {}) {
      const { command } = JSON.parse(readFileSync(getSettingsPath(environment), 'utf8')).hooks[event][0].hooks[0];
      const input = JSON.stringify({ session_id: id, cwd: environment.project, hook_event_name: event, ...fields });
      const { code, stdout, stderr } = await environment.start(['sh', '-c', command], { env, input }).done;
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      return stdout;
    },
  };
}

test("hooks add preserves the user's settings file and symlink, and hooks remove restores it byte for byte", async () => {
  const environment = createTestEnvironment();
  const realPath = join(environment.createDirectory('dotfiles'), 'claude.json');
  const original = '{\r\n\t// mine\r\n\t"model": "opus"\r\n}';
  writeFileSync(realPath, original);
  symlinkSync(realPath, getSettingsPath(environment));
  writeFileSync(join(environment.bin, 'claude'), '', { mode: 0o755 });
  expect(await environment.hcom('hooks')).toMatch(/^\[~\] claude +no hooks/);

  expect(await environment.hcom('hooks', 'add', 'claude')).toContain('hooks added');
  const added = readFileSync(realPath, 'utf8');
  expect(added).toMatch(/\/\/ mine.*PreToolUse/s);
  expect(await environment.hcom('hooks', 'add', 'Claude')).toContain('already');
  expect(readFileSync(realPath, 'utf8')).toBe(added);
  expect(JSON.parse(await environment.hcom('hooks', 'status', 'claude', '--json'))).toEqual({
    claude: { installed: true, hooks: true, settings_path: getSettingsPath(environment) },
  });

  await environment.hcom('hooks', 'remove');
  expect([readFileSync(realPath, 'utf8'), lstatSync(getSettingsPath(environment)).isSymbolicLink()]).toEqual([
    original,
    true,
  ]);
  expect(await environment.hcom('hooks', 'remove', 'all')).toContain('no hooks');
});

test('an unparsable settings file is not changed, and does not block the other CLIs', async () => {
  const environment = createTestEnvironment();
  writeFileSync(getSettingsPath(environment), '{"model": "opus",,}');
  mkdirSync(join(environment.home, '.codex'));
  const { code, stdout, stderr } = await environment.run(['hooks', 'add', 'claude', 'codex']);
  expect([code, readFileSync(getSettingsPath(environment), 'utf8')]).toEqual([1, '{"model": "opus",,}']);
  expect(stderr).toContain(getSettingsPath(environment));
  expect(stdout).toContain('Codex: hooks added');
  expect((await environment.run(['hooks', 'add', 'claud'])).stderr).toContain('Did you mean claude?');
});

test('installed hooks do nothing before their conversation joins or after it ends', async () => {
  const environment = createTestEnvironment();
  await environment.hcom('hooks', 'add', 'claude');
  await environment.hcom('hub', 'stop');
  const cli = createUnmanagedCli(environment);
  expect(await cli.fireHook('UserPromptSubmit', { prompt: 'hi' })).toBe('');
  expect((await environment.run(['hub', 'status'])).stdout).toContain('is not running');

  const name = await cli.start();
  await environment.hcom('send', `@${name}`, '--', 'welcome');
  expect(await createUnmanagedCli(environment, 'another').fireHook('UserPromptSubmit', { prompt: 'hi' })).toBe('');
  expect(await cli.fireHook('PostToolBatch', { tool_calls: [] })).toMatch(/Messages arrive in.*welcome/);
  expect((await environment.run(['start', '--as', name])).stderr).toContain('running elsewhere');

  await cli.fireHook('SessionEnd', { reason: 'clear' });
  expect(await environment.listAgents()).toEqual([]);
  await waitUntil(() => !existsSync(join(environment.home, '.hcom/joined/own-conversation')));
});

test('an agent is marked stopped when its CLI exits without a session-end hook', async () => {
  const environment = createTestEnvironment();
  await environment.hcom('hooks', 'add', 'claude');
  const name = await createUnmanagedCli(environment).start();
  expect(await environment.findAgent(name)).toBeDefined();
  const input = JSON.stringify({ session_id: 'own-conversation', hook_event_name: 'UserPromptSubmit', prompt: 'hi' });
  await environment.start(['sh', '-c', 'hcom hook claude; true'], { input }).done;
  await waitUntil(async () => !(await environment.findAgent(name)));
});

test('joining again returns the same name, and unread messages survive a stop', async () => {
  const environment = createTestEnvironment();
  const cli = createUnmanagedCli(environment);
  const name = await cli.start();
  await environment.hcom('send', `@${name}`, '--', 'a report');
  expect(await cli.start()).toBe(name);
  await environment.hcom('stop', name);
  expect(await cli.start()).toBe(name);
  expect(await environment.listAgents()).toHaveLength(1);
  expect(await environment.readMessages(name)).toMatchObject([{ text: 'a report' }]);
});

test('a launched agent that the user resumes outside hcom rejoins under its name, without its old process', async () => {
  const environment = createTestEnvironment();
  await environment.hcom('hooks', 'add', 'claude');
  const launched = await launchFakeAgent(environment);
  await launched.submitPrompt();
  await environment.hcom('send', `@${launched.name}`, '--', 'still waiting');
  await killFakeAgent(launched);
  const cli = createUnmanagedCli(environment, launched.conversationId);
  expect(await cli.start()).toBe(launched.name);
  expect(await cli.fireHook('PostToolBatch', { tool_calls: [] })).toContain('still waiting');
  expect(await environment.findAgent(launched.name)).toMatchObject({ process_bound: false, hooks_bound: true });
});
