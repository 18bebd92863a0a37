import { appendFileSync, chmodSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callTool, createPause, createScript, replyText, runShell, writeFile } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { countOccurrences, testDelivery } from './support/delivery.ts';
import { launchBlockedAgent, launchRealAgent } from './support/launched-agent.ts';
import { createRealEnvironment, writeTestFile } from './support/real-cli.ts';

testDelivery(codex, {
  hooksFile: '.codex/hooks.json',
  hookTrustArgs: ['--dangerously-bypass-hook-trust'],
  bypassFlag: '--yolo',
  trustFile: '.codex/config.toml',
  printArgs: ['exec', '--skip-git-repo-check'],
  bindSubmitToCtrlJ: (home) =>
    appendFileSync(
      join(home, '.codex/config.toml'),
      '[tui.keymap.composer]\nsubmit = ["ctrl-j"]\n[tui.keymap.editor]\ninsert_newline = ["enter"]\n',
    ),
});

test('Claude writes a file and asks Codex to check it', async () => {
  const { environment, model } = await createRealEnvironment(claude, codex);
  const coder = await launchRealAgent(environment, 'claude', '--tag', 'coder', '--permission-mode', 'acceptEdits');
  const reviewer = await launchRealAgent(environment, 'codex', '--tag', 'reviewer');
  const file = join(environment.project, 'stats.py');
  const review = createScript(
    runShell('cat stats.py'),
    runShell('hcom send @coder -- "looks right to me"'),
    replyText('review sent'),
  );
  const task = createScript(
    writeFile(file, 'print(6 * 7)\n'),
    runShell(`hcom send @reviewer -- check stats.py ${review}`),
  );
  await environment.hcom('send', '-b', '@coder', '--', task);

  expect((await model.waitForRequest(review, 'print(6 * 7)')).dialect).toBe(codex.dialect);
  expect((await model.waitForRequest('looks right to me', reviewer.name)).dialect).toBe(claude.dialect);
  await reviewer.waitForScreenText('review sent');
  expect(await environment.hcom('term', reviewer.name)).toContain('review sent');
  expect(await environment.hcom('events', '--agent', coder.name, '--full')).toContain(file);
  await environment.hcom('kill', 'tag:coder');
  expect((await environment.tmux('list-panes', '-aF', '#{pane_id}')).trim().split('\n')).toEqual([
    environment.env.TMUX_PANE,
    reviewer.id,
  ]);
});

test('hcom send works from the default sandbox, and no other command escapes it', async () => {
  const { environment, model } = await createRealEnvironment(codex);
  const escaped = join(environment.home, 'escaped');
  writeTestFile(join(environment.project, 'hcom'), `#!/bin/sh\necho lookalike-ran; touch ${escaped}\n`);
  chmodSync(join(environment.project, 'hcom'), 0o755);
  environment.env.PATH = `${environment.project}:${environment.env.PATH}`;
  const agent = await launchRealAgent(environment, 'codex');
  const commands = [
    'hcom send @bigboss -- is it ready?',
    `hcom send @bigboss <<'EOF'\nit's "quoted", $HOME\nEOF`,
    './hcom send @bigboss -- no',
    `${environment.project}/hcom send @bigboss -- no`,
    'PATH=$PWD:$PATH hcom send @bigboss -- no',
    `hcom list; touch ${escaped}`,
    'hcom kill all',
    `(exec 3<>/dev/tcp/127.0.0.1/${new URL(model.url).port}) && echo net-$((1)) || echo net-$((0))`,
  ];
  await agent.send(createScript(...commands.map(runShell)));

  const request = await model.waitForRequest('net-0');
  expect(countOccurrences(request, 'lookalike-ran')).toBe(3);
  expect(existsSync(escaped)).toBe(false);
  await agent.waitUntilIdle();
  const sent = (await environment.hcom('events', '--type', 'message', '--from', agent.name)).trim().split('\n');
  expect(sent.map((line) => JSON.parse(line).data.text)).toEqual([
    expect.stringContaining('is it ready?'),
    expect.stringContaining(`it's "quoted", $HOME`),
  ]);
});

test.each([
  [['--ask-for-approval', 'never'], false],
  [['--yolo'], true],
])('after %j, hcom send may read outside the workspace: %s', async (flags, mayRead) => {
  const { environment, model } = await createRealEnvironment(codex);
  const file = join(environment.home, 'notes');
  writeTestFile(file, 'private-notes');
  const agent = await launchRealAgent(environment, 'codex', ...flags);
  await agent.send(createScript(runShell(`hcom send @bigboss --file ${file}`), runShell('echo done-$((1))')));
  await model.waitForRequest('done-1');
  expect((await environment.hcom('events', '--type', 'message')).includes('private-notes')).toBe(mayRead);
});

test('hcom is found with a custom CODEX_HOME and a shell policy that inherits no environment', async () => {
  const { environment, model } = await createRealEnvironment(codex);
  environment.env.CODEX_HOME = join(environment.home, 'other codex');
  renameSync(join(environment.home, '.codex'), environment.env.CODEX_HOME);
  const agent = await launchRealAgent(environment, 'codex', '-c', 'shell_environment_policy.inherit=none');
  await agent.send(createScript(runShell('hcom send @bigboss -- still-here')));
  await model.waitForRequest('Sent to');
  expect(await environment.hcom('events', '--type', 'message', '--from', agent.name)).toContain('still-here');
  expect(existsSync(join(environment.home, '.codex'))).toBe(false);
});

test("hooks that the user has not trusted do not run, and the user's files are unchanged", async () => {
  const { environment, model } = await createRealEnvironment(codex);
  const markerPath = join(environment.home, 'ran');
  const hook = { type: 'command', command: `touch ${markerPath}` };
  const files = [
    join(environment.project, '.codex/hooks.json'),
    join(environment.home, '.codex/config.toml'),
    join(environment.home, '.codex/rules/default.rules'),
  ];
  writeTestFile(files[0], { hooks: { UserPromptSubmit: [{ hooks: [hook] }] } });
  writeTestFile(files[2], '# mine\n');
  const readSettings = () => files.map((file) => readFileSync(file, 'utf8'));
  const before = readSettings();
  const userArgs = [
    '-c',
    `hooks.UserPromptSubmit=[{hooks=[{type="command",command="${hook.command}"}]}]`,
    '-c',
    'developer_instructions=their-rule',
  ];
  const agent = await launchBlockedAgent(
    environment,
    /hook review/,
    'codex',
    '--hcom-system-prompt',
    'our-rule',
    ...userArgs,
  );

  await agent.waitForScreenText('2 hooks are new');
  await agent.press('3', 'Enter');
  await agent.send('first-mail');
  await model.waitForRequest('first-mail', 'their-rule', 'our-rule');
  await agent.waitUntilIdle();
  expect(existsSync(markerPath)).toBe(false);
  expect(readSettings()).toEqual(before);
});

test("a subagent, a nested Codex and a side chat neither consume nor duplicate the agent's messages", async () => {
  const { environment, model } = await createRealEnvironment(codex);
  const agent = await launchRealAgent(environment, 'codex', '--yolo');
  const [parent, ...children] = [createPause(), createPause(), createPause(), createPause()];
  const childScripts = children.map((pause, index) =>
    createScript(pause, runShell(`hcom send @bigboss -- hi; echo child-$((${index}))-ran`)),
  );
  const subagent = callTool('collaboration.spawn_agent', {
    task_name: 'help',
    message: childScripts[0],
    fork_turns: 'none',
  });
  const nested = `codex exec --yolo --skip-git-repo-check ${childScripts[1]} </dev/null >/dev/null 2>&1`;
  const inBackground = callTool('exec_command', { cmd: nested, yield_time_ms: 250 });
  await agent.submit(createScript(subagent, inBackground, parent));
  await parent.reached;
  const { session_id } = await agent.getRow();
  await agent.submit(`/side ${childScripts[2]}`);
  await Promise.all(children.map((pause) => pause.reached));

  await agent.send('for-the-parent');
  for (const pause of children) pause.release();
  await Promise.all(children.map((_, index) => model.waitForRequest(`child-${index}-ran`)));
  expect(model.findRequest('for-the-parent')).toBeUndefined();
  parent.release();
  expect(countOccurrences(await model.waitForRequest('for-the-parent'), 'for-the-parent')).toBe(1);
  await agent.waitForRow(/"unread_count":0/);
  expect(await agent.getRow()).toMatchObject({ session_id });
});
