import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gemini } from '../../../hooks/gemini/gemini.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { prepareTestLaunch } from '../generic/launch-request.ts';

test('the extension calls the shim only in the session that hcom launched', async () => {
  const environment = createTestEnvironment();
  writeFileSync(join(environment.bin, 'hcom'), '#!/bin/sh\necho "$@"', { mode: 0o755 });
  const { env } = await prepareTestLaunch(gemini, environment);
  const { hooks } = JSON.parse(
    readFileSync(join(environment.home, '.gemini/extensions/hcom/hooks/hooks.json'), 'utf8'),
  );
  const run = (env: object) => environment.start(['bash', '-c', hooks.BeforeTool[0].hooks[0].command], { env }).done;

  expect(await run(env)).toMatchObject({ code: 0, stdout: 'hook gemini\n' });
  expect(await run({})).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(await run({ ...env, GEMINI_CLI_IN_SHELL: '1' })).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('remove deletes the extension that a launch installed', async () => {
  const environment = createTestEnvironment();
  await prepareTestLaunch(gemini, environment);
  const { path, isChanged } = await (await gemini.loadSettingsHooks()).remove({ env: environment.env });
  expect([isChanged, existsSync(path)]).toEqual([true, false]);
});

test("the user's policies remain in effect", async () => {
  const environment = createTestEnvironment();
  const userPolicyDirectory = environment.createDirectory('home/.gemini/policies');
  const hcomPolicyFlag = `--policy=${environment.root}/agent/policy.toml`;
  expect((await prepareTestLaunch(gemini, environment)).args).toEqual([
    hcomPolicyFlag,
    `--policy=${userPolicyDirectory}`,
  ]);
  expect((await prepareTestLaunch(gemini, environment, { args: ['--policy', 'mine'] })).args).toEqual([
    hcomPolicyFlag,
    '--policy',
    'mine',
  ]);
  writeFileSync(join(environment.createDirectory('project/.gemini'), 'settings.json'), '{"policyPaths": ["strict"]}');
  expect((await prepareTestLaunch(gemini, environment)).args).toEqual([]);
});

test("the prompt is appended to the user's, and --extensions keeps hcom's extension enabled", async () => {
  const request = { args: ['-e', 'docs', '-y', 'look'], prompt: '--then fix', approvedCommands: [] };
  const { args } = await prepareTestLaunch(gemini, createTestEnvironment(), request);
  expect(args).toEqual(['--extensions=hcom', '-e', 'docs', '-y', '--prompt-interactive=look\n\n--then fix']);
});

test('a resume keeps the saved flags, except the initial prompt and an overridden approval mode', () => {
  const merged = gemini.mergeArgs(['-m', 'pro', '-y', '-i', 'go'], ['--approval-mode', 'plan']);
  expect(merged).toEqual(['-m', 'pro', '--approval-mode', 'plan']);
});
