import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { parseJsonLines, type TestEnvironment, unawaitedLaunchCodes } from './test-environment.ts';
import { waitUntil } from './wait-until.ts';

/**
 * Launches an agent whose `claude` is a fake, so that a test can fire its hooks in any order. By default the
 * program does nothing. With `hasPrompt` it is fake-agent-tui.mjs, which draws a prompt and responds to wakes.
 */
export async function launchFakeAgent(
  environment: TestEnvironment,
  { tag = '', hasPrompt = false, args = [] as string[], env = {} } = {},
) {
  const directory = environment.createDirectory('fake-agents');
  const tui = `exec '${process.execPath}' '${join(import.meta.dirname, 'fake-agent-tui.mjs')}' "$file"`;
  const script = `#!/bin/sh
file='${directory}'/$HCOM_INSTANCE_NAME
printf '%s\\n' "$@" >"$file.args"; env >"$file.tmp"; mv "$file.tmp" "$file.env"
[ -z "$FAKE_AGENT_PROMPT" ] || ${tui}
exec cat`;
  if (!existsSync(join(environment.bin, 'claude')))
    writeFileSync(join(environment.bin, 'claude'), script, { mode: 0o755 });
  const terminalArgs = environment.env.TMUX ? ['--terminal', 'tmux'] : ['--headless'];
  const launchArgs = ['1', 'claude', ...terminalArgs, ...(tag ? ['--tag', tag] : []), ...args];
  const launched = await environment.runChecked(launchArgs, {
    expectedCodes: hasPrompt ? [0] : unawaitedLaunchCodes,
    env: { HCOM_LAUNCH_TIMEOUT: hasPrompt ? '60' : '0', FAKE_AGENT_PROMPT: hasPrompt ? '1' : '', ...env },
  });
  const name = /^Names: (\w+)$/m.exec(launched.stdout)?.[1];
  if (!name) throw new Error(`the launch of the fake agent printed no name:\n${launched.stdout}${launched.stderr}`);
  await waitUntil(() => existsSync(join(directory, `${name}.env`)));
  const agent = new FakeAgentCli(environment, name, join(directory, name));
  if (hasPrompt) agent.conversationId = `conversation-of-${name}`;
  else await agent.fireHook('SessionStart', { source: 'startup' });
  return agent;
}

export class FakeAgentCli {
  conversationId: string = randomUUID();
  environment: TestEnvironment;
  name: string;
  #file: string;

  constructor(environment: TestEnvironment, name: string, file: string) {
    this.environment = environment;
    this.name = name;
    this.#file = file;
  }

  /** The environment variables that the CLI was launched with. */
  get launchEnv(): Record<string, string> {
    return parseEnv(readFileSync(`${this.#file}.env`, 'utf8'));
  }

  get launchArgs() {
    return readFileSync(`${this.#file}.args`, 'utf8').split('\n').slice(0, -1);
  }

  /** The environment variables of the CLI's shell commands and hooks. */
  get env() {
    const { HCOM_PROCESS_ID, HCOM_TOOL } = this.launchEnv;
    return { HCOM_PROCESS_ID, HCOM_TOOL, CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: this.conversationId };
  }

  /** Runs `hcom ARGS` as its shell tool would, and returns the exit code and output for the test to check. */
  run(...args: string[]) {
    return this.environment.run(args, { env: this.env });
  }

  buildPayload(event: string, fields = {}) {
    const common = { session_id: this.conversationId, cwd: this.environment.project, permission_mode: 'default' };
    return JSON.stringify({ ...common, transcript_path: `${this.#file}.jsonl`, hook_event_name: event, ...fields });
  }

  /** Fires the hook `event`. `reply` is the parsed stdout, and `context` its text for the model. */
  async fireHook(event: string, fields = {}) {
    const result = await this.environment.runChecked(['hook', 'claude'], {
      // Exit code 2 from `FileChanged` wakes Claude Code.
      expectedCodes: event === 'FileChanged' ? [0, 2] : [0],
      env: this.env,
      input: this.buildPayload(event, fields),
    });
    if (result.stderr && result.code === 0) throw new Error(result.stderr);
    const reply = result.stdout ? JSON.parse(result.stdout) : {};
    return { ...result, reply, context: (reply.hookSpecificOutput?.additionalContext ?? '') as string };
  }

  submitPrompt(prompt = 'go on') {
    return this.fireHook('UserPromptSubmit', { prompt });
  }

  fireBeforeTool(tool_name = 'Bash', tool_input: object = { command: 'ls' }, fields = {}) {
    return this.fireHook('PreToolUse', { tool_name, tool_input, tool_use_id: 'toolu_1', ...fields });
  }

  fireAfterTool(tool_name = 'Bash', tool_input: object = { command: 'ls' }, fields = {}) {
    const call = { tool_name, tool_input, tool_use_id: 'toolu_1', tool_response: 'done' };
    return this.fireHook('PostToolBatch', { tool_calls: [call], ...fields });
  }

  endTurn(fields = {}) {
    return this.fireHook('Stop', { stop_hook_active: false, last_assistant_message: 'done', ...fields });
  }

  getRow() {
    return this.environment.findAgent(this.name);
  }

  /** Waits until its row of `list --json` satisfies `predicate`, and returns the row. */
  waitForAgentState(predicate: (row) => unknown) {
    const probe = () => this.getRow().then((row) => row && predicate(row) && row);
    return waitUntil(probe, { describe: async () => JSON.stringify(await this.getRow()) });
  }

  /** Needs `hasPrompt`. Draws `view` (`idle`, `busy` or `dialog`) without firing a hook. */
  async showView(view: string) {
    writeFileSync(`${this.#file}.view`, view);
    await waitUntil(() => this.readLog('view').at(-1) === view);
  }

  /** Needs `hasPrompt`. Returns the logged texts of one `kind` (`keys`, `prompt`, `context`, `view`), oldest first. */
  readLog(kind: string): string[] {
    const lines = existsSync(`${this.#file}.log`) ? parseJsonLines(readFileSync(`${this.#file}.log`, 'utf8')) : [];
    return lines.filter((line) => line.kind === kind).map((line) => line.text);
  }

  waitForMessage(text: string) {
    const describe = async () =>
      `${JSON.stringify(await this.getRow())}\n${await this.environment.hcom('term', this.name)}`;
    return waitUntil(() => this.readLog('context').some((context) => context.includes(text)), { describe });
  }
}
