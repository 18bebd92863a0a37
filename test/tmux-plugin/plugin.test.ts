import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchFakeAgent } from '../support/fake-agent-cli.ts';
import { createTestEnvironment, packageRoot, type TestEnvironment } from '../support/test-environment.ts';
import { waitUntil } from '../support/wait-until.ts';
import { AttachedTmuxClient, useCurrentTmux } from './attached-client.ts';

/** Creates the file `ran` if it is evaluated as a tmux format, a shell command or a tmux command. */
const injection = `#(touch ran) $(touch ran) \`touch ran\` '; touch ran; ' " #{pane_id} #[fg=red] %d ;`;

const dumpSettings = (environment: TestEnvironment) =>
  environment.tmux('show', '-g', ';', 'show', '-gw', ';', 'list-keys', ';', 'show-hooks', '-g');
const getActivePaneName = async (environment: TestEnvironment) =>
  (await environment.tmux('list-clients', '-F', '#{@hcom-name}')).trim();
const requestApproval = (agent, command: string) =>
  agent.fireHook('PermissionRequest', { tool_name: 'Bash', tool_input: { command } });

describe.each(['installed', 'current'])('on the %s tmux', (version) => {
  function createTmuxEnvironment() {
    const environment = createTestEnvironment();
    if (version === 'current') useCurrentTmux(environment);
    return environment;
  }

  test("loading preserves the user's keys and options, and is idempotent", async () => {
    const environment = createTmuxEnvironment();
    const userSettings = [
      'bind h select-pane -L',
      'set -g @hcom-key-kill X',
      'set -g @hcom-key-form off',
      'set -g @hcom-idle-icon zz',
      "set -g status-right 'mine #{hcom_status}end'",
      "set -g window-status-format '<#W>'",
    ];
    const client = await AttachedTmuxClient.startWithPlugin(environment, { settings: userSettings.join('\n') });
    await environment.join('luna');
    await client.waitForScreenText(/mine zz 1 idle end/);
    const keys = await environment.tmux('list-keys', '-T', 'prefix');
    expect(keys).toMatch(/prefix h +select-pane -L/);
    expect([...keys.matchAll(/prefix (\S+) .*@hcom-act/g)].map(([, key]) => key)).toEqual(['X', 'a', 'e', 'g']);
    const before = await dumpSettings(environment);
    expect(before).toContain('window-status-format "<#W>"');
    expect(before).toContain('@hcom-skipped-keys dashboard');
    expect(before).not.toMatch(/^status-right.*#\(/m);
    await environment.tmux('run-shell', join(packageRoot, 'hcom.tmux'));
    expect(await dumpSettings(environment)).toBe(before);
  });

  test('loads from tmux.conf at server start, before a session exists', async () => {
    const environment = createTmuxEnvironment();
    const config = join(environment.home, '.tmux.conf');
    writeFileSync(config, await environment.hcom('tmux'));
    await environment.join('luna');
    const client = await AttachedTmuxClient.start(environment, [
      'tmux',
      '-u',
      '-S',
      environment.tmuxSocket,
      '-f',
      config,
      'new',
      '-ncat',
      'cat',
    ]);
    await client.waitForScreenText('◉ 1 idle', '0:cat*');
    await environment.hcom('send', '@bigboss', '--name', 'luna', '--', 'all done');
    await client.waitForScreenText('hcom: luna writes: all done');
  });

  test('the status line, window names and borders track agent state, and g cycles through waiting agents', async () => {
    const environment = createTmuxEnvironment();
    const client = await AttachedTmuxClient.startWithPlugin(environment, { width: 200 });
    await client.pressKeys('C-b', 'g');
    await client.waitForScreenText('hcom: nobody is waiting for you.');
    await environment.hcom('config', 'notify_command', 'true');
    await environment.hcom('config', 'notify', 'command');
    const [first, second] = [await launchFakeAgent(environment, { tag: 'a' }), await launchFakeAgent(environment)];
    await first.fireBeforeTool();
    await environment.hcom('send', '@a', '--', 'hello');
    await client.pressKeys('Escape');
    await client.waitForScreenText(
      '▶ 1 working ◉ 1 idle',
      `▶ a-${first.name} ✉1`,
      `a-${first.name}  working · 1 unread`,
    );

    await requestApproval(second, 'rm -r old');
    await requestApproval(first, injection);
    await client.waitForScreenText('■ 2 blocked', '✉ 1 held', `■ ${second.name}`);
    for (const name of [second.name, `a-${first.name}`, second.name]) {
      await client.pressKeys('C-b', 'g');
      await client.waitForScreenText(`hcom: ${name} `);
      expect(await getActivePaneName(environment)).toBe(name);
    }
    await environment.hcom('kill', 'all');
    await client.pressKeys('Escape');
    await client.waitForTextGone(/blocked|held|idle|working/);
    expect(existsSync(join(environment.project, 'ran'))).toBe(false);
  });

  test("a and A spawn in the pane's working directory, and K kills after confirmation", async () => {
    const environment = createTmuxEnvironment();
    const script = '#!/bin/sh\nprintf %s "$*" >"$HOME/$HCOM_INSTANCE_NAME"; echo started; exec cat';
    writeFileSync(join(environment.bin, 'cursor-agent'), script, { mode: 0o755 });
    const client = await AttachedTmuxClient.startWithPlugin(environment, {
      width: 300,
      settings: 'set -g @hcom-default-tool cursor',
    });
    const directory = join(environment.project, injection);
    mkdirSync(directory);
    symlinkSync(directory, join(environment.project, 'link'));
    await client.typeText('cd -P link && echo moved$?\r');
    await client.waitForScreenText('moved0');

    await client.pressKeys('C-b', 'a');
    await client.waitForScreenText('started');
    const [firstAgent] = await environment.listAgents();
    expect(firstAgent).toMatchObject({ tool: 'cursor', directory });
    await waitUntil(async () => (await getActivePaneName(environment)) === firstAgent.name);

    await client.pressKeys('C-b', 'A');
    await client.waitForScreenText('Spawn in', 'Prompt');
    await client.typeText(`\t#(touch ran)\t2\t${injection}`);
    await client.pressKeys('Enter');
    await client.waitForScreenText('a tag must be');
    await client.pressKeys('BTab', 'BTab', 'C-u', 'w', 'e', 'b', 'Enter');
    await client.waitForPopupClosed();
    const tagged = (await environment.listAgents()).filter(({ tag }) => tag === 'web');
    expect(tagged.map(({ directory }) => directory)).toEqual([directory, directory]);
    await waitUntil(async () => (await environment.hcom('term', tagged[0].name)).includes('started'));
    expect(readFileSync(join(environment.home, tagged[0].base_name), 'utf8')).toBe(injection);

    await client.pressKeys('C-b', 'K');
    await client.waitForScreenText('2 agents:');
    await client.pressKeys('Up', 'Enter');
    await client.waitForScreenText('Kill @web? (y/n)');
    await client.pressKeys('Enter');
    await client.waitForTextGone('(y/n)');
    expect(await environment.listAgents()).toHaveLength(3);
    await client.pressKeys('Enter', 'y');
    await client.waitForPopupClosed();
    expect((await environment.listAgents()).map(({ name }) => name)).toEqual([firstAgent.name]);
    expect([environment.project, directory].filter((path) => existsSync(join(path, 'ran')))).toEqual([]);
  });

  test('e writes a message or sends the selection, and h opens the dashboard', async () => {
    const environment = createTmuxEnvironment();
    const client = await AttachedTmuxClient.startWithPlugin(environment);
    await environment.join('luna');
    await client.pressKeys('C-b', 'e');
    await client.waitForScreenText('─ Write', '@luna');
    await client.typeText(`l\t${injection}`);
    await client.pressKeys('Enter');
    await client.waitForPopupClosed();
    expect(await environment.readMessages('luna')).toMatchObject([{ from: 'bigboss', text: injection }]);

    writeFileSync(join(environment.project, 'error'), `${injection}\n`);
    await client.typeText('clear; cat error\r');
    await client.waitForScreenText(`${injection}\nbash`);
    const select = ['cursor-up', 'start-of-line', 'begin-selection', 'end-of-line'];
    await client.pressKeys('C-b', '[');
    await waitUntil(async () => (await environment.tmux('display', '-p', '#{pane_in_mode}')) === '1\n');
    for (const step of select) await environment.tmux('send', '-X', step);
    await client.pressKeys('C-b', 'e');
    await client.waitForScreenText('with 1 line');
    await client.typeText('luna fix this\r');
    await client.waitForPopupClosed();
    expect(await environment.readMessages('luna')).toMatchObject([{ text: `fix this\n\n${injection}` }]);
    expect(await environment.tmux('list-buffers')).toBe('');
    expect(existsSync(join(environment.project, 'ran'))).toBe(false);

    const agent = await launchFakeAgent(environment);
    await requestApproval(agent, 'make deploy');
    await client.pressKeys('C-b', 'h');
    await client.waitForScreenText('Needs you', 'approval of make deploy');
    await client.pressKeys('Enter');
    await client.waitForPopupClosed();
    expect(await getActivePaneName(environment)).toBe(agent.name);
  });
});

test('a hidden agent is counted, and g shows it in a popup', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const client = await AttachedTmuxClient.startWithPlugin(environment);
  await client.waitForScreenText('◉ 1 idle');
  await requestApproval(agent, 'make deploy');
  await client.waitForScreenText(`hcom: ${agent.name} is blocked: approval of make deploy`);
  await client.pressKeys('C-b', 'g');
  await client.waitForScreenText('leaves it running');
});

test('a spawns the first installed CLI, and shows an error if there is none', async () => {
  const environment = createTestEnvironment();
  environment.env.PATH = [environment.bin, join(packageRoot, 'bin'), '/usr/bin', '/bin'].join(':');
  symlinkSync(process.execPath, join(environment.bin, 'node'));
  const client = await AttachedTmuxClient.startWithPlugin(environment);
  await client.pressKeys('C-b', 'a');
  await client.waitForScreenText("no agent CLI is on tmux's PATH");
  writeFileSync(join(environment.bin, 'atomcode'), '#!/bin/sh\necho started; exec cat', { mode: 0o755 });
  await client.pressKeys('C-b', 'a');
  await client.waitForScreenText('started');
  expect(await environment.listAgents()).toMatchObject([{ tool: 'atomcode' }]);
});

test('an unbuilt clone, as installed by TPM, shows setup instructions and then uses @hcom-command', async () => {
  const environment = createTestEnvironment();
  const clone = environment.createDirectory("plug ins/it's #1");
  for (const path of ['hcom.tmux', 'tmux-plugin'])
    cpSync(join(packageRoot, path), join(clone, path), { recursive: true });
  const { PATH } = environment.env;
  environment.env.PATH = [environment.bin, '/usr/bin', '/bin'].join(':');
  await environment.enterTmux();
  const client = await AttachedTmuxClient.start(environment, ['tmux', '-u', '-S', environment.tmuxSocket, 'attach'], {
    width: 200,
  });
  await waitUntil(() => environment.tmux('list-clients'));
  expect((await environment.start([join(clone, 'hcom.tmux')]).done).code).toBe(0);
  environment.env.PATH = PATH;
  await client.waitForScreenText(`hcom: not installed. Run 'npm run setup' in ${clone}`);

  await environment.tmux('set', '-g', '@hcom-command', join(packageRoot, 'bin/hcom'));
  await environment.tmux('setenv', '-g', 'PATH', `${dirname(process.execPath)}:/usr/bin:/bin`);
  await client.pressKeys('C-b', 'g');
  await client.waitForScreenText('nobody is waiting');
});
