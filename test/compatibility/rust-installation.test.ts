import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findLeftoverApprovals } from '../../hooks/rust-hcom/approvals.ts';
import { writeTestFile } from '../real/support/real-cli.ts';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

const hookEventsByPrefix = {
  '': 'sessionstart userpromptsubmit pre post post-failure poll stop-failure permission-request permission-denied subagent-start subagent-stop notify sessionend',
  'gemini-': 'sessionstart beforeagent afteragent beforetool aftertool notification sessionend',
  'codex-': 'sessionstart userpromptsubmit pretooluse posttooluse stop',
  'opencode-': 'status read stop',
  'pi-': 'status read beforetool stop',
  'omp-': 'status read beforetool stop',
  'cursor-': 'sessionstart beforesubmitprompt pretooluse posttooluse stop sessionend',
  'kimi-': 'sessionstart pretooluse permissionrequest permissionresult subagentstop notification',
  'copilot-': 'sessionstart pretooluse permissionrequest posttoolusefailure agentstop',
};

test("the Rust hcom's state directory is reused: its settings are read, and its files are unchanged", async () => {
  const environment = createTestEnvironment();
  mkdirSync(environment.state);
  copyFileSync(join(import.meta.dirname, 'fixtures/rust-config.toml'), join(environment.state, 'config.toml'));
  writeFileSync(join(environment.state, 'env'), '# passed on\n\nANTHROPIC_MODEL=\nGEMINI_MODEL=flash\n');
  writeFileSync(join(environment.state, 'hcom.db'), 'not ours to open');
  mkdirSync(join(environment.home, '.copilot/hooks'), { recursive: true });
  writeFileSync(join(environment.home, '.copilot/hooks/hcom.json'), '{"version":1,"hooks":{}}');
  const readContents = () =>
    ['config.toml', 'env', 'hcom.db'].map((file) => readFileSync(join(environment.state, file), 'utf8'));
  const before = readContents();

  expect(JSON.parse((await environment.run(['status', '--json'])).stdout)).toMatchObject({
    config_valid: true,
    config_errors: [],
    relay: { configured: false, broker: null, last_push: null, health: { kind: 'not_configured' } },
  });
  expect(await environment.hcom('config', 'codex_sandbox_mode')).toBe('workspace\n');
  expect(await environment.hcom('hooks', 'status', 'copilot', '--json')).not.toContain('true');
  const { launchEnv } = await launchFakeAgent(environment);
  expect([launchEnv.GEMINI_MODEL, launchEnv.ANTHROPIC_MODEL]).toEqual(['flash', undefined]);
  await environment.hcom('kill', 'all');
  await environment.hcom('reset');
  expect(readContents()).toEqual(before);
});

test("the Rust hcom's hook commands are no-ops, and similar mistyped commands still fail", async () => {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  await environment.join('luna');
  await environment.hcom('send', '@luna', '--', 'kept');
  for (const [prefix, names] of Object.entries(hookEventsByPrefix)) {
    for (const verb of names.split(' ').map((name) => prefix + name)) {
      const result = await environment.run([verb, '--name', 'luna'], { input: '{"session_id":"s"}' });
      expect(result, verb).toEqual({ code: 0, stdout: '', stderr: '' });
    }
  }
  for (const plugin of ['opencode', 'pi', 'omp']) {
    const response = await environment.hcom(`${plugin}-start`, '--session-id', 's', '--notify-port', '1');
    expect(Object.keys(JSON.parse(response))).toEqual(['error']);
  }
  expect(await environment.readMessages('luna')).toMatchObject([{ text: 'kept' }]);
  for (const words of [['claude-code'], ['gemini-pro'], ['post', '@luna', 'hi']])
    expect(await environment.run(words)).toMatchObject({ code: 1, stderr: expect.stringContaining('unknown command') });
});

const permissionFiles = {
  '.claude/settings.json': (decision) => `\uFEFF{"permissions": {"${decision}": ["Bash(hcom term:*)"]}} // mine`,
  '.codex/rules/hcom.rules': (decision) => `prefix_rule(pattern=["hcom", "term"], decision="${decision}")\r\n`,
  '.gemini/policies/hcom.toml': (decision) => `[[rule]]\ncommandPrefix = ["hcom term"]\ndecision = "${decision}"`,
  '.gemini/antigravity-cli/settings.json': (decision) => `{"permissions": {"${decision}": ["command(hcom term)"]}}`,
  '.cursor/cli-config.json': (decision) => `{"permissions": {"${decision}": ["Shell(hcom term)"]}}`,
  '.kimi-code/config.toml': (decision) =>
    `[[permission.rules]]\ndecision = "${decision}"\npattern = "Bash(hcom term*)"`,
};

test.each(Object.entries(permissionFiles))(
  'an allow rule in %s is reported, and a deny rule is not',
  (file, buildRuleText) => {
    const { home, project, env } = createTestEnvironment();
    writeTestFile(join(home, file), buildRuleText('deny'));
    expect(findLeftoverApprovals(env, project)).toEqual([]);
    writeTestFile(join(home, file), buildRuleText('allow'));
    writeTestFile(join(project, file), buildRuleText('allow'));
    expect(findLeftoverApprovals({ ...env, HCOM_DIR: '.hcom' }, project)).toEqual(
      [home, project].map((directory) => ({ path: join(directory, file), commands: ['term'] })),
    );
  },
);

test("hcom's own approvals, and an unparsable file, are not reported as leftovers", async () => {
  const environment = createTestEnvironment();
  await environment.hcom('hooks', 'add', 'claude', 'codex');
  writeTestFile(join(environment.home, '.kimi-code/config.toml'), '[[not toml');
  expect(findLeftoverApprovals(environment.env, environment.project)).toEqual([]);
});

test('hcom status warns of leftover approvals until they are removed', async () => {
  const environment = createTestEnvironment();
  const path = join(environment.home, '.claude/settings.json');
  writeTestFile(path, { permissions: { allow: ['Bash(hcom send:*)', 'Bash(hcom term:*)', 'Bash(hcom config:*)'] } });
  expect(await environment.hcom('status')).toContain(`! ${path} lets agents run hcom term, config without asking you`);
  writeTestFile(path, { permissions: { allow: ['Bash(hcom send:*)'] } });
  expect(await environment.hcom('status')).not.toContain(path);
});
