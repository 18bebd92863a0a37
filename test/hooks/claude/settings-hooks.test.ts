import { chmodSync, existsSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { settingsHooks } from '../../../hooks/claude/settings-hooks.ts';
import { writeTestFile } from '../../real/support/real-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

const userHook = { hooks: [{ type: 'command', command: 'say done' }] };
const userSettings = `{\n\t// mine\n\t"hooks": {"Stop": [${JSON.stringify(userHook)}], "Setup": []},\n\t"permissions": {"allow": ["Bash(hcom list *)"]}\n}`;

function setUp(content?: string) {
  const environment = createTestEnvironment();
  const path = join(environment.createDirectory('home/.claude'), 'settings.json');
  if (content !== undefined) writeTestFile(path, content);
  const shimPath = join(environment.createDirectory("it's here"), 'hcom');
  const request = {
    env: environment.env,
    shimPath,
    cliDirectory: environment.createDirectory('our files'),
    approvedCommands: ['send', 'list'],
  };
  return {
    environment,
    path,
    request,
    readSettings: () => (existsSync(path) ? readFileSync(path, 'utf8') : undefined),
  };
}

test.each([undefined, '', '{}', userSettings, `\uFEFF${userSettings.replaceAll('\n', '\r\n')}`])(
  'add is idempotent on %j, and remove restores it byte for byte',
  async (content) => {
    const { request, readSettings } = setUp(content);
    expect(await settingsHooks.getStatus(request)).toMatchObject({ isInstalled: false });
    expect(await settingsHooks.add(request)).toMatchObject({ isChanged: true });
    const added = readSettings();
    expect(await settingsHooks.getStatus(request)).toMatchObject({ isInstalled: true });
    expect(await settingsHooks.add(request)).toMatchObject({ isChanged: false });
    expect(readSettings()).toBe(added);
    expect(await settingsHooks.remove(request)).toMatchObject({ isChanged: true });
    expect(readSettings()).toBe(content);
    expect(await settingsHooks.remove(request)).toMatchObject({ isChanged: false });
  },
);

test("remove preserves the user's later edits and recognizes an edited hcom hook", async () => {
  const { request, path, readSettings } = setUp(userSettings);
  await settingsHooks.add(request);
  writeTestFile(
    path,
    readSettings().replace('{', '{ "model": "m", // later\n').replaceAll('"type": "command"', '"timeout": 5, $&'),
  );
  expect(await settingsHooks.add(request)).toMatchObject({ isChanged: false });
  await settingsHooks.remove(request);
  expect(readSettings()).toMatch(/\/\/ later.*\/\/ mine/s);
  expect(parse(readSettings())).toEqual({
    model: 'm',
    hooks: { Stop: [{ hooks: [{ ...userHook.hooks[0], timeout: 5 }] }], Setup: [] },
    permissions: { allow: ['Bash(hcom list *)'] },
  });
});

test("add removes hcom's stale allow rules and keeps the user's", async () => {
  const { request, readSettings } = setUp(userSettings);
  await settingsHooks.add(request);
  expect(parse(readSettings()).permissions.allow).toEqual(['Bash(hcom list *)', 'Bash(hcom send *)']);
  await settingsHooks.add({ ...request, approvedCommands: [] });
  expect(parse(readSettings()).permissions.allow).toEqual(['Bash(hcom list *)']);
  await settingsHooks.remove(request);
  expect(readSettings()).toBe(userSettings);
});

test("add preserves a symlink and its target's mode", async () => {
  const { environment, request, path } = setUp();
  const target = join(environment.root, 'dotfiles/claude.json');
  writeTestFile(target, userSettings);
  chmodSync(target, 0o664);
  symlinkSync('../../dotfiles/claude.json', path);
  await settingsHooks.add(request);
  expect([lstatSync(path).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o664]);
  expect(await settingsHooks.getStatus(request)).toMatchObject({ isInstalled: true });
});

test.each(['{"a": 1,}', '{"a": ', '[]', '{"hooks": {"Stop": "x"}}', '{"hooks": {}, "hooks": {}}'])(
  'add rejects the invalid settings %s without modifying them',
  async (content) => {
    const { request, path, readSettings } = setUp(content);
    await expect(settingsHooks.add(request)).rejects.toThrow(path);
    expect(readSettings()).toBe(content);
  },
);

test('add rejects a non-UTF-8 file without modifying it', async () => {
  const { request, path } = setUp();
  const bytes = Buffer.from('{"env": {"USER": "Zoé"}}', 'latin1');
  writeFileSync(path, bytes);
  await expect(settingsHooks.add(request)).rejects.toThrow('Save it as UTF-8');
  expect(readFileSync(path)).toEqual(bytes);
});

test('the installed hook calls the shim only for a self-joined conversation', async () => {
  const { environment, request, readSettings } = setUp();
  writeTestFile(request.shimPath, '#!/bin/sh\necho "$* from $PPID"; cat\n');
  chmodSync(request.shimPath, 0o755);
  await settingsHooks.add(request);
  // Extracting a session_id that follows a 1 MiB prompt would take `sh` hours.
  const prompt = `${'x'.repeat(2 ** 20)} $(id) \`id\` \\ \nEND\n"session_id":"other"`;
  const input = JSON.stringify({ prompt, tool_input: { session_id: 'of-a-tool' }, session_id: 'abc' });
  const run = (env = {}) =>
    environment.start(['sh', '-c', parse(readSettings()).hooks.Stop[0].hooks[0].command], { input, env }).done;
  const emptyResult = { code: 0, stdout: '', stderr: '' };

  expect(await run()).toEqual(emptyResult);
  writeTestFile(join(environment.state, 'joined/other'), '');
  expect(await run()).toEqual(emptyResult);
  writeTestFile(join(environment.state, 'joined/abc'), '');
  expect(await run()).toEqual({ ...emptyResult, stdout: `hook claude from ${process.pid}\n${input}\n` });
  expect(await run({ HCOM_PROCESS_ID: 'launched' })).toEqual(emptyResult);
  rmSync(request.cliDirectory, { recursive: true });
  expect(await run()).toEqual(emptyResult);
});
