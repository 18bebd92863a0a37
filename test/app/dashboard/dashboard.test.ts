import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { startRun } from '../../../src/core/agents/transitions.ts';
import { preparePaths } from '../../../src/core/runtime/paths.ts';
import { RuntimeContext } from '../../../src/core/runtime/runtime-context.ts';
import { appendEvent } from '../../../src/store/events.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { expectPolled } from '../../terminals/harness/index.ts';
import { AttachedTmuxClient } from '../../tmux-plugin/attached-client.ts';

async function openDashboard(environment: TestEnvironment, options = {}) {
  const client = await AttachedTmuxClient.start(environment, ['hcom'], options);
  await client.waitForScreenText('─ Agents');
  return client;
}

/** Writes directly to the store, bypassing the validation that commands do. */
function writeToStore(environment: TestEnvironment, write: (store) => unknown) {
  const runtime = new RuntimeContext(preparePaths(environment.env, environment.project));
  runtime.store.write(() => write(runtime.store));
  runtime.close();
}

function startProgram(environment: TestEnvironment, name: string, script: string) {
  return environment.run(['start', '--as', name, '--headless', '--', 'bash', '-c', script], {
    env: { HCOM_LAUNCH_TIMEOUT: '0' },
  });
}

test('without a tty, hcom prints the agent list', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  expect(await environment.hcom()).toMatch(/^○ luna +adhoc .*between commands\n$/);
});

test('lists waiting agents first, then groups by tag, with status, activity, unread count and delivery blocker', async () => {
  const environment = createTestEnvironment();
  const [coder, tester] = [
    await launchFakeAgent(environment, { tag: 'coder' }),
    await launchFakeAgent(environment, { tag: 'tester' }),
  ];
  await environment.join('luna');
  const unreachableDevice = { id: 'boxe', isReachable: false };
  const status = { value: 'active', context: 'prompt' } as const;
  const times = { createdAt: Date.now(), statusAt: Date.now() };
  writeToStore(environment, (store) =>
    startRun(store, {
      kind: 'remote',
      name: 'nova:BOXE',
      tool: 'codex',
      deliveryMode: 'pull',
      directory: '/',
      status,
      ...times,
      device: unreachableDevice,
    }),
  );
  const client = await openDashboard(environment, { env: { CI: 'true' } });
  await coder.fireBeforeTool('Edit', { file_path: join(environment.project, 'src/stats.py') });
  await tester.fireHook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'make deploy' } });
  await environment.hcom('send', '@tester', '--', 'hurry');
  await client.waitForScreenText('■ 1 blocked  ✉ 1 held  ▶ 1 working  ◉ 1 idle');
  const getRows = async () => (await client.captureScreen()).split('\n').slice(2, 10);
  await expectPolled(async () => (await getRows()).map((row) => row.split('│')[0].trim())).toEqual([
    'Needs you 1',
    expect.stringMatching(`■ tester-${tester.name} +claude +\\d+s ✉ 1  blocked: approval of make deploy`),
    expect.stringMatching(/^mail waits \d+s: a dialog is open; answer it/),
    '@coder 1',
    expect.stringMatching(`▶ coder-${coder.name} +claude .* active: Edit src/stats.py`),
    'No tag 2',
    expect.stringMatching(/○ luna +adhoc/),
    expect.stringMatching(/○ nova:BOXE +codex .* unreachable/),
  ]);

  await client.pressKeys('End');
  await client.waitForScreenText('This agent is on another machine');
  await client.pressKeys('i');
  await client.waitForScreenText('nova:BOXE has no pane on this machine');
  await client.pressKeys('g', 'BTab');
  await client.waitForScreenText(
    /\d\d:\d\d:\d\d .* ◉ listening/,
    /\d\d:\d\d:\d\d .* ■ blocked: approval of make deploy/,
  );
});

test("an agent's row shows its context window usage", async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  const usage = { input_tokens: 80_000, output_tokens: 4000 };
  const message = { id: 'm1', role: 'assistant', content: [{ type: 'text', text: 'ok' }], usage };
  const entry = { type: 'assistant', uuid: 'u1', timestamp: new Date().toISOString(), message };
  writeFileSync(JSON.parse(agent.buildPayload('Stop')).transcript_path, `${JSON.stringify(entry)}\n`);
  await agent.fireHook('SessionStart', { source: 'resume', context_window: { context_window_size: 200_000 } });
  await (await openDashboard(environment)).waitForScreenText(/claude +\d+s +42% +listening/);
});

test('the Messages tab supports receipts, threads, search, replies and @ completion', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna', '--tag', 'web');
  await environment.join('nova');
  await environment.hcom('send', '@nova', '--name', 'luna', '--thread', 'parser', '--', 'the GRÖSSE is wrong');
  await environment.hcom('send', '@bigboss', '--name', 'nova', '--intent', 'request', '--', 'may I merge?');
  await environment.readMessages('nova');
  const client = await openDashboard(environment, { width: 100, height: 30 });
  await client.waitForScreenText(/Needs you 1\n.*nova.*\n +asks you: may I merge\?/);

  await client.pressKeys('Tab');
  await client.waitForScreenText(/web-luna → nova ✓ delivered \[parser\]/, />#\d+ nova → bigboss request/);
  await client.typeText('ryes, do');
  await client.pressKeys('Enter');
  await client.waitForScreenText(/bigboss → nova … queued re #\d+/);
  await client.waitForTextGone('Needs you');
  expect(await environment.readMessages('nova')).toMatchObject([{ from: 'bigboss', text: 'yes, do' }]);

  await client.pressKeys('t');
  await client.waitForScreenText('thread #', 'may I merge?', 'yes, do');
  await client.waitForTextGone('GRÖSSE');
  await client.pressKeys('t', '[', '[', 't');
  await client.waitForScreenText('thread parser', 'GRÖSSE');
  await client.waitForTextGone('merge');
  await client.typeText('t/größe\r');
  await client.waitForScreenText('No message matches');
  await client.typeText('/grösse\r');
  await client.waitForScreenText('/grösse', 'GRÖSSE');
  await client.waitForTextGone('merge');

  await client.typeText('@@nobody hello\r');
  await client.waitForScreenText('no agent or tag matches @nobody', '@nobody hello');
  await client.pressKeys('C-u');
  await client.typeText('to all of you\r');
  await client.waitForScreenText('No recipient. Start the message with');
  await client.pressKeys('C-u');
  await client.typeText('@lu\t');
  await client.pasteText('line one\nKy q');
  await client.pressKeys('Enter');
  await client.waitForScreenText('Sent to:');
  expect(await environment.readMessages('luna')).toMatchObject([{ text: 'line one\nKy q' }]);
});

test("shows an agent's live screen in colour, and can send input to, attach to, kill and spawn agents", async () => {
  const environment = createTestEnvironment();
  const script = `seq 200; printf '\\033[38;5;208morange\\033[m\\n'; while read -r line; do echo "got <$line>"; done`;
  await startProgram(environment, 'luna', script);
  const client = await openDashboard(environment);
  await client.waitForScreenText('orange');
  expect(await client.captureScreen('-e')).toMatch(/\[38;5;208m(.\[49m)?orange/);
  await client.pressKeys(...Array(10).fill('PageUp'));
  await client.waitForScreenText(/│90$/m, 'scrolled');

  await client.pressKeys('i');
  await client.waitForScreenText('Typing into luna');
  await client.typeText('quit Ky 日本x');
  await client.pressKeys('BSpace', 'Enter');
  await client.waitForScreenText('got <quit Ky 日本>');
  await client.pressKeys('C-\\');
  await client.waitForTextGone('Typing into');

  await client.pressKeys('Enter');
  await client.waitForScreenText('leaves it running');
  await client.typeText('attached input\r');
  await client.waitForScreenText('got <attached input>');
  await client.pressKeys('C-\\');
  await client.waitForScreenText('─ Agents');
  await client.pasteText('K\ny');
  await client.pressKeys('K', 'Enter');
  await client.waitForScreenText('Kill luna? (y/n)');
  await client.pressKeys('y');
  await client.waitForScreenText('No agents yet', 'Killed luna');
  expect(await environment.listAgents()).toEqual([]);

  writeFileSync(join(environment.bin, 'atomcode'), '#!/bin/sh\necho fresh; exec cat', { mode: 0o755 });
  await environment.hcom('config', 'terminal', 'headless');
  await client.typeText('a');
  await client.waitForScreenText('Spawn in', 'atomcode');
  await client.typeText('\tnew\r');
  await client.waitForScreenText('Spawned:');
  await client.waitForScreenText('@new 1', 'fresh');
});

test('shows the error of a command that fails after its dialog was dismissed', async () => {
  const environment = createTestEnvironment();
  // A terminal command that blocks until `$HOME/go` exists, then fails without opening a window.
  const script = '#!/bin/sh\nuntil [ -e "$HOME/go" ]; do sleep 0.05; done; exit 7';
  for (const name of ['atomcode', 'slow']) writeFileSync(join(environment.bin, name), script, { mode: 0o755 });
  await environment.hcom('config', 'terminal', 'slow {script}');
  const client = await openDashboard(environment);
  await client.typeText('a\r');
  await client.waitForScreenText(/Spawn in .* …/);
  await client.pressKeys('C-c');
  await client.waitForTextGone('Spawn in');
  writeFileSync(join(environment.home, 'go'), '');
  await client.waitForScreenText('did not open a window: it exited with 7');
});

test('sanitizes escape sequences in agent text, and omits colours under NO_COLOR', async () => {
  const environment = createTestEnvironment();
  const escapeSequences = '\x1b]2;owned\x07\x1b[2J\x1b[?1049l\x9b31m\u202e';
  await startProgram(
    environment,
    'luna',
    `printf '\\033[1;31;44mred\\033]8;;http://x\\007link\\033]8;;\\007'; exec cat`,
  );
  writeToStore(environment, (store) => {
    const addressing = { scope: 'mentions', mentions: [escapeSequences], delivered_to: [], sender_kind: 'external' };
    appendEvent(store, 'message', 'ext_x', {
      from: escapeSequences,
      thread: escapeSequences,
      text: `before${escapeSequences}after`,
      ...addressing,
    });
    appendEvent(store, 'status', 'luna', { status: 'active', context: escapeSequences, detail: escapeSequences });
  });
  const client = await openDashboard(environment, { env: { NO_COLOR: '1' } });
  await client.waitForScreenText(/before.*after/, 'redlink');
  const screen = await client.captureScreen('-e');
  await client.pressKeys('Tab');
  await client.waitForScreenText('─ Activity', /active: .*owned/);
  expect(await client.expandFormat('#{alternate_on} #{m:*owned*,#{pane_title}}')).toBe('1 0');
  expect(screen).not.toMatch(/\[(\d+;)*(3[0-8]|4[0-8])[;m]|\u202e|http:/);
  expect(screen).toMatch(/\[(0;)?1m(.\[[34]9m)*redlink/);
});

test('adapts to any terminal size, aligns wide characters and shows key help in a small terminal', async () => {
  const environment = createTestEnvironment();
  await environment.join('luna');
  await environment.hcom('send', '@luna', '--', '日本語のテキスト🎉'.repeat(12));
  const client = await openDashboard(environment, { width: 140, height: 30 });
  const rows = (await client.waitForScreenText('日本語', '? keys')).split('\n').slice(2, 29);
  expect(new Set(rows.map((row) => stringWidth(row.slice(0, row.lastIndexOf('│'))))).size).toBe(1);

  await client.resize(60, 15);
  await client.pressKeys('Tab');
  await client.waitForScreenText(/^ hcom .*\n─ Agents 1\/1 ─+\n>○ luna/, /^ ┃ 日本語/m, /\? keys\n$/);
  await client.pressKeys('?');
  await client.waitForScreenText('choose an agent', 'these keys', 'quit');
  await client.resize(10, 2);
  await client.resize(200, 60);
  await client.pressKeys('q');
  await client.waitForScreenText('┬', /\? keys\n$/);
});

test.each(['q', 'C-c', 'SIGTERM', 'SIGHUP', 'SIGQUIT'])('restores the terminal state after %s', async (trigger) => {
  const environment = createTestEnvironment();
  const script =
    'ulimit -c 0; seq 100; stty -g >before; sh -c "echo \\$\\$ >pid; exec hcom"; stty -g >after; cmp before after && echo restored; cat';
  const client = await AttachedTmuxClient.start(environment, ['bash', '-c', script], { height: 20 });
  await client.waitForScreenText('─ Agents');
  await client.resize(100, 16);
  await client.waitForTextGone('┬');
  await client.waitForScreenText('─ Agents');
  if (trigger.startsWith('SIG')) {
    const { stdout } = await environment.start(['sh', '-c', 'pgrep -P "$(cat pid)"']).done;
    process.kill(Number(stdout), trigger);
  } else await client.pressKeys(trigger);
  await client.waitForScreenText('restored');
  expect(await client.expandFormat('#{alternate_on} #{cursor_flag} #{wrap_flag}')).toBe('0 1 1');
  expect(await client.captureScreen('-S', '-')).toMatch(/^1\n2\n3\n/);
  await client.pasteText('pasted');
  expect(await client.waitForScreenText('pasted')).not.toContain('200~');
});

test('exits when its terminal closes', async () => {
  const environment = createTestEnvironment();
  const client = await openDashboard(environment);
  const { stdout } = await environment.start(['pgrep', '-P', await client.expandFormat('#{pane_pid}')]).done;
  const getProcessState = async () =>
    (await environment.start(['ps', '-o', 'stat=', '-p', stdout.trim()]).done).stdout.trim();
  expect(await getProcessState()).toMatch(/^[A-Y]/);
  await client.runTmux('kill-server');
  await waitUntil(async () => /^(Z|$)/.test(await getProcessState()), { describe: getProcessState });
});

test('--new-terminal opens the dashboard in a new pane, and fails if no terminal is available', async () => {
  const environment = createTestEnvironment();
  const refused = await environment.run(['--new-terminal']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('no terminal to open the dashboard in') });
  await environment.enterTmux();
  await environment.hcom('config', 'terminal', 'here');
  await environment.hcom('--new-terminal');
  await waitUntil(async () => (await environment.tmux('capture-pane', '-p', '-t', '%1')).includes('No agents yet'));
  expect(existsSync(join(environment.state, 'hcom.log'))).toBe(false);
});
