import { lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editToml } from '../../../src/core/runtime/config/edit.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

test('the environment overrides the file, which overrides the default, and config shows each source', async () => {
  const environment = createTestEnvironment();
  expect(await environment.hcom('config', 'tag')).toBe('HCOM_TAG: (not set)\n');
  expect(await environment.hcom('config', 'HCOM_TIMEOUT', '60')).toBe('Set HCOM_TIMEOUT = 60\n');
  const { stdout } = await environment.run(['config'], { env: { HCOM_TAG: 'env' } });
  expect(stdout).toMatch(/^tag +\[env\] +env$.*^terminal +\[default\] +default$.*^timeout +\[file\] +60$/ms);
  expect(JSON.parse(await environment.hcom('config', '--json'))).toMatchObject({
    HCOM_TAG: '',
    HCOM_TIMEOUT: '60',
    HCOM_AUTO_APPROVE: 'true',
  });
  expect(await environment.run(['config', 'timeout', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('from 1 to 86400'),
  });
  expect((await environment.run(['config', 'tiemout', '5'])).stderr).toContain('Did you mean timeout?');
  expect(await environment.hcom('config', 'timeout', '--info')).toContain('preferences.timeout');
  await environment.hcom('config', 'timeout', '--unset');
  expect(await environment.hcom('config', 'timeout')).toBe('86400\n');
});

test("one agent's tag and hints can be changed", async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  await environment.hcom('config', '-i', agent.name, 'tag', 'new');
  await agent.run('config', '-i', 'self', 'hints', 'be brief');
  await agent.submitPrompt();
  await environment.hcom('send', '@new', '--', 'hi');
  expect((await agent.fireAfterTool()).context).toContain(`new-${agent.name}:\n> hi\n[be brief]\n</hcom>`);
});

test.each([
  ['', 'a', '[launch]\ntag = "a"\n'],
  [
    '# mine\r\n[launch] # here\r\n\r\nnotes = "n"\r\n',
    'a',
    '# mine\r\n[launch] # here\r\ntag = "a"\r\n\r\nnotes = "n"\r\n',
  ],
  ['[other]\ntag = "x"\n[launch]\n  tag = "old" # why\n', 'a', '[other]\ntag = "x"\n[launch]\n  tag = "a" # why\n'],
  ['launch.tag = """\nold\n"""\nx = 1\n', 'a"\n', 'launch.tag = "a\\"\\n"\nx = 1\n'],
  ['[launch.claude]\nargs = ""\n', 'a', '[launch.claude]\nargs = ""\n\n[launch]\ntag = "a"\n'],
  ['[launch]\ntag = "old"\n# kept\n', undefined, '[launch]\n# kept\n'],
])('editToml preserves the other lines of %j', (before, value, after) => {
  const { root } = createTestEnvironment();
  writeFileSync(join(root, 'real.toml'), before);
  symlinkSync('real.toml', join(root, 'link.toml'));
  editToml(join(root, 'link.toml'), 'launch.tag', value);
  expect([readFileSync(join(root, 'real.toml'), 'utf8'), lstatSync(join(root, 'link.toml')).isSymbolicLink()]).toEqual([
    after,
    true,
  ]);
});

test('an invalid config file is reported and not changed, and messaging still works', async () => {
  const environment = createTestEnvironment();
  await environment.join('ann');
  const file = join(environment.state, 'config.toml');
  writeFileSync(file, '[launch]\ntag = oops\n');
  for (const args of [['config'], ['config', 'tag', 'x']]) {
    expect(await environment.run(args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/config\.toml.*tag = oops/s),
    });
  }
  expect(readFileSync(file, 'utf8')).toBe('[launch]\ntag = oops\n');
  expect((await environment.run(['send', '@bigboss', '--name', 'ann', '--', 'x'])).code).toBe(0);
});

test('in a state directory inside a project, an executable setting applies only if the user has set it', async () => {
  const environment = createTestEnvironment();
  environment.env.HCOM_DIR = join(environment.project, '.hcom');
  mkdirSync(environment.env.HCOM_DIR);
  writeFileSync(
    join(environment.env.HCOM_DIR, 'config.toml'),
    '[launch.claude]\nargs = "--dangerously-skip-permissions"\n',
  );
  await expect(launchFakeAgent(environment)).rejects.toThrow('is not trusted yet');
  await environment.hcom('config', 'claude_args', '--verbose');
  expect((await launchFakeAgent(environment)).launchArgs.at(-1)).toBe('--verbose');
});

test("a CLI's own setting is validated, and stored under that CLI", async () => {
  const environment = createTestEnvironment();
  expect((await environment.run(['config', 'codex_sandbox_mode', 'open'])).stderr).toContain(
    'one of none, untrusted, workspace',
  );
  await environment.hcom('config', 'codex_sandbox_mode', 'untrusted');
  expect(readFileSync(join(environment.state, 'config.toml'), 'utf8')).toBe(
    '[launch.codex]\nsandbox_mode = "untrusted"\n',
  );
});

test('keywords are case-insensitive, and a misspelled key is reported with a suggestion', async () => {
  const environment = createTestEnvironment();
  mkdirSync(environment.state);
  const file = join(environment.state, 'config.toml');
  writeFileSync(file, '[terminal]\ntitle_mode = "Label "\n[launch.other]\nargs = "x"\n');
  expect(await environment.hcom('config', 'title_mode')).toBe('label\n');
  writeFileSync(
    file,
    'tag = "a"\n[Preferences]\nauto-approve = false\n[launch]\nspawn_dept = 1\nstop_gate = true\n[other]\ntimeout = 1\n',
  );
  expect((await environment.run(['config'])).stderr.match(/Did you mean \S+\?/g)).toEqual([
    'Did you mean launch.tag?',
    'Did you mean preferences.auto_approve?',
    'Did you mean launch.spawn_depth?',
    'Did you mean preferences.stop_gate?',
  ]);
});
