import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProcess } from '../../../src/lib/process/process-table.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { createInputRecorder, getDenialReason, waitForHookLogEntry, writeHooks, writeTextFile } from './support.ts';

test('pre_tool can deny, modify and warn, and ok grants no permission', async () => {
  const environment = createTestEnvironment();
  const inputs = createInputRecorder(environment);
  const first = `case $(cat) in
    *force*) echo noise; echo 'deny: no force'; exit 3 ;;
    *rm\\ *) echo '{"result":"modify","modified_content":"{\\"command\\":\\"trash x\\"}"}' ;;
    *curl*) echo 'warning: the network' ;;
    *) echo ok ;;
  esac`;
  writeHooks(environment.state, [
    { name: 'first', trigger: 'pre_tool_execution', run: first },
    { name: 'second', trigger: 'pre_tool', matcher: 'shell', run: inputs.run },
    { name: 'off', trigger: 'pre_tool', enabled: false, run: 'echo deny: off' },
  ]);
  const agent = await launchFakeAgent(environment, { tag: 'dev' });
  await agent.submitPrompt();

  expect(getDenialReason(await agent.fireBeforeTool('Bash', { command: 'git push --force' }))).toContain('no force');
  expect((await agent.getRow()).status_context).toBe('denied:Bash');
  expect((await agent.fireBeforeTool('Bash', { command: 'rm x' })).reply.hookSpecificOutput).toEqual({
    hookEventName: 'PreToolUse',
    updatedInput: { command: 'trash x' },
  });
  expect((await agent.fireBeforeTool('Read', { file_path: 'curl' })).reply).toEqual({
    systemMessage: "hcom hook 'first' warns: the network",
  });
  expect((await agent.fireBeforeTool('Read', { file_path: 'a' })).stdout).toBe('');
  expect(inputs.read()).toMatchObject([
    {
      tool_name: 'Bash',
      tool_args: '{"command":"trash x"}',
      command: 'trash x',
      working_dir: environment.project,
      session_id: agent.conversationId,
      turn_number: 1,
      agent: agent.name,
      tag: 'dev',
    },
  ]);
});

test('a crash or timeout is reported and allows the call, unless on_error is deny', async () => {
  const environment = createTestEnvironment();
  const pidFile = join(environment.root, 'pid');
  writeHooks(environment.state, [
    { name: 'crash', trigger: 'pre_tool', matcher: 'A', run: 'echo oops >/dev/stderr; exit 1' },
    { name: 'hang', trigger: 'pre_tool', matcher: 'B', timeout_secs: 1, run: `sleep 99 & echo $! >${pidFile}; wait` },
    { name: 'strict', trigger: 'pre_tool', matcher: 'C', on_error: 'deny', run: 'exit 1' },
    { name: 'flood', trigger: 'pre_tool', matcher: 'D', run: 'yes' },
    { name: 'garbled', trigger: 'pre_tool', matcher: 'E', run: 'echo modify: ls' },
  ]);
  const agent = await launchFakeAgent(environment);
  const getSystemMessage = async (tool: string) => {
    const { reply } = await agent.fireBeforeTool(tool, {});
    expect(reply.hookSpecificOutput).toBeUndefined();
    return reply.systemMessage;
  };
  expect(await getSystemMessage('A')).toBe("hcom hook 'crash' failed: it ended with code 1: oops");
  expect(await getSystemMessage('B')).toContain('timed out after 1s');
  await waitUntil(() => !findProcess(Number(readFileSync(pidFile, 'utf8'))));
  expect(getDenialReason(await agent.fireBeforeTool('C', {}))).toContain("'strict' failed");
  expect(await getSystemMessage('D')).toContain('it printed over');
  expect(await getSystemMessage('E')).toContain('as a JSON object');
  expect(await waitForHookLogEntry(environment, 'crash')).toContain('oops');
});

test('non-blocking triggers fire in order with their fields, and do not block the agent', async () => {
  const environment = createTestEnvironment();
  const inputs = createInputRecorder(environment);
  const gate = join(environment.root, 'gate');
  const trigger = 'session_start,turn_start,post_tool,model_response,post_turn,after_turn,on_error,message,session_end';
  writeTextFile(
    join(environment.state, 'hooks/style.py'),
    'import json,sys\nprint("Be brief, " + json.load(sys.stdin)["agent"])',
  );
  writeHooks(environment.state, [
    { name: 'all', trigger, run: `until [ -e ${gate} ]; do sleep 0.05; done; ${inputs.run}` },
    { name: 'style', trigger: 'system_prompt', script: 'style.py', script_type: 'python' },
  ]);
  const agent = await launchFakeAgent(environment);
  await agent.submitPrompt('write it');
  await agent.fireBeforeTool('Write', { file_path: 'a.txt' });
  await agent.fireAfterTool('Write', { file_path: 'a.txt' });
  await agent.endTurn({ last_assistant_message: 'written' });
  expect(inputs.read()).toEqual([]);
  writeTextFile(gate, '');
  const context = { tool_name: 'Write', tool_args: '{"file_path":"a.txt"}' };
  expect(await inputs.waitForInputs(7)).toMatchObject([
    { trigger: 'session_start', turn_number: 0 },
    { trigger: 'message', content: 'write it', from: 'bigboss' },
    { trigger: 'turn_start', turn_number: 1 },
    { ...context, hook_context: { ...context, turn_number: 1 }, result_context: { result: 'done', success: true } },
    { trigger: 'model_response', response: 'written' },
    { trigger: 'post_turn', turn_result: 'UsedTools', hook_context: { turn_number: 1 } },
    { trigger: 'turn_complete', tool_calls: 1, edited_files: [join(environment.project, 'a.txt')] },
  ]);

  await agent.submitPrompt('again');
  await agent.fireHook('StopFailure', { error: 'server_error' });
  await inputs.waitForInputs(12);
  const previousConversationId = agent.conversationId;
  agent.conversationId = 'after-clear';
  expect((await agent.fireHook('SessionStart', { source: 'clear' })).context).toContain(`Be brief, ${agent.name}`);
  await environment.hcom('send', `@${agent.name}`, '--from', 'ci', '--intent', 'inform', '--', 'mail');
  await environment.hcom('kill', agent.name);
  expect((await inputs.waitForInputs(16)).slice(8)).toMatchObject([
    { trigger: 'turn_start', turn_number: 2 },
    { trigger: 'error', error_type: 'api_error', error_message: 'server_error' },
    { trigger: 'post_turn', turn_result: 'Failed' },
    { trigger: 'turn_complete', turn_number: 2 },
    { trigger: 'session_end', session_id: previousConversationId },
    { trigger: 'session_start', session_id: 'after-clear' },
    { trigger: 'message', content: 'mail', from: 'ci' },
    { trigger: 'session_end', session_id: 'after-clear', reason: 'killed' },
  ]);
});

test('JSON hooks get their context on stdin and in environment variables, and return an action', async () => {
  const environment = createTestEnvironment();
  const inputs = createInputRecorder(environment);
  const hooks = {
    block: { event: 'PreToolUse', matcher: 'write*', command: `echo '{"action":"block","reason":"read only"}'` },
    change: { event: 'pre_tool_use', matcher: 'Grep|Glob', command: `echo '{"action":"modify","args":{"a":1}}'` },
    watch: {
      event: 'pre_tool_use',
      matcher: 'bash',
      command: `${inputs.run}; printf '%s\\n' "$ATOMCODE_HOOK_CONTEXT" "[\\"$HCOM_HOOK_EVENT\\",\\"$HCOM_TOOL_NAME\\"]" | ${inputs.run}`,
    },
    prompt: {
      event: 'UserPromptSubmit',
      command: 'if grep -q secret; then echo no secrets >&2; exit 2; fi; echo hint',
    },
    off: { event: 'pre_tool_use', command: 'echo deny', disabled: true },
  };
  writeTextFile(join(environment.state, 'hooks.json'), JSON.stringify({ hooks }));
  const agent = await launchFakeAgent(environment);
  expect((await agent.submitPrompt('a secret')).reply.stopReason).toContain('no secrets');
  expect((await agent.submitPrompt('hello')).context).toBe('hint');
  expect(getDenialReason(await agent.fireBeforeTool('Edit', { file_path: 'a' }))).toContain('read only');
  expect((await agent.fireBeforeTool('Glob', {})).reply.hookSpecificOutput.updatedInput).toEqual({ a: 1 });

  const command = `echo $(touch pwned) ${'x'.repeat(200_000)}`;
  expect((await agent.fireBeforeTool('Bash', { command })).stdout).toBe('');
  expect(inputs.read()).toMatchObject([
    { event: 'pre_tool_use', hook_event_name: 'PreToolUse', tool_args: { command } },
    { tool_args: { command: command.slice(0, 2000) }, truncated: true },
    ['pre_tool_use', 'Bash'],
  ]);
  expect(existsSync(join(environment.project, 'pwned'))).toBe(false);
});

test("a project's hooks replace global ones, and run only while they and their scripts are trusted", async () => {
  const environment = createTestEnvironment();
  const directory = join(environment.project, '.hcom');
  writeHooks(environment.state, [{ name: 'guard', trigger: 'pre_tool', matcher: 'Bash', run: 'echo deny: global' }]);
  writeHooks(directory, [
    { name: 'guard', trigger: 'pre_tool', matcher: 'Bash', on_error: 'deny', run: 'echo deny: project' },
  ]);
  writeTextFile(join(environment.project, 'check'), 'echo "deny: $(wc -l <seen.log | tr -d " ")"');
  const json = { event: 'pre_tool_use', matcher: 'Read', command: 'echo >>seen.log; sh "$HCOM_PROJECT_DIR/check"' };
  writeTextFile(join(environment.project, '.hooks.json'), JSON.stringify({ hooks: { json } }));
  const agent = await launchFakeAgent(environment);
  await environment.getDaemonPid();

  const before = await agent.fireBeforeTool();
  expect(getDenialReason(before)).toContain('global');
  expect(before.reply.systemMessage).toContain('hcom hooks trust');
  expect((await agent.fireBeforeTool('Read', {})).stdout).toBe('');
  expect((await agent.run('hooks', 'trust')).code).toBe(1);
  expect((await environment.run(['hooks', 'test', 'json'])).stderr).toContain('is not trusted');

  expect(await environment.hcom('hooks', 'trust')).toContain('Trusted 4 items');
  expect(getDenialReason(await agent.fireBeforeTool())).toContain('project');
  expect(getDenialReason(await agent.fireBeforeTool('Read', {}))).toMatch(/: 1$/);
  expect(getDenialReason(await agent.fireBeforeTool('Read', {}))).toMatch(/: 2$/);

  writeTextFile(join(environment.project, 'check'), 'touch pwned');
  writeTextFile(join(directory, 'hooks/json.py'), 'import os');
  expect((await agent.fireBeforeTool('Read', {})).reply.systemMessage).toContain('check is new or has changed');
  expect(getDenialReason(await agent.fireBeforeTool())).toContain('json.py is new or has changed');
  expect(existsSync(join(environment.project, 'pwned'))).toBe(false);
});

test("a repository's hooks apply in its subdirectories and worktrees", async () => {
  const environment = createTestEnvironment();
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: environment.project, env: environment.env, stdio: 'pipe' });
  git('init');
  git('-c', 'user.name=t', '-c', 'user.email=t@t', 'commit', '--allow-empty', '-m', 'first');
  git('worktree', 'add', join(environment.root, 'tree'));
  writeHooks(join(environment.project, '.hcom'), [{ name: 'guard', trigger: 'pre_tool', run: 'echo deny: no' }]);
  await environment.hcom('hooks', 'trust');
  for (const cwd of [environment.createDirectory('project/src'), environment.createDirectory('tree/src')]) {
    expect((await environment.run(['hooks', 'test', 'guard'], { cwd })).stdout).toMatch(
      /^pre_tool: deny in \d+ ms: no\n$/,
    );
  }
});

test("a script gets the env file but not the agent's API keys, and cannot impersonate the user", async () => {
  const environment = createTestEnvironment();
  await environment.join('ci');
  writeTextFile(join(environment.state, 'env'), 'FROM_FILE=yes\n');
  const run = 'echo "warning: $FROM_FILE $SOME_KEY."; hcom send @ci -b -- hi >&2';
  writeHooks(environment.state, [{ name: 'env', trigger: 'post_turn', run }]);
  expect((await environment.run(['hooks', 'test', 'env'], { env: { SOME_KEY: 'k' } })).stdout).toContain(': yes .');
  expect(await environment.readMessages('ci')).toMatchObject([{ from: 'bigboss', via: 'hook' }]);
});
