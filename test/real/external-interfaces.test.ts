import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createHttpClient } from '../app/api/http/support.ts';
import { createInputRecorder, writeHooks } from '../features/user-hooks/support.ts';
import { waitUntil } from '../support/wait-until.ts';
import { callTool, createScript, failWithStatus, runShell, runShellWithApproval } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { launchRealAgent } from './support/launched-agent.ts';
import { TestPane } from './support/pane.ts';
import { createRealEnvironment, writeTestFile } from './support/real-cli.ts';

const guard = `case $(cat) in
  *forbidden*) echo 'deny: not in this project' ;;
  *plain-word*) echo 'modify: {"command": "echo changed-word"}' ;;
  *) echo ok ;;
esac`;

test.each([
  { cli: claude, send: 'mcp__hcom__send', dialog: /Do you want to proceed/ },
  { cli: codex, send: 'mcp__hcom.send', dialog: /Yes, proceed/ },
])('the same user hook and the MCP server work with $cli.name', async ({ cli, send, dialog }) => {
  const { environment, model } = await createRealEnvironment(cli);
  await environment.join('ci');
  writeHooks(environment.state, [
    { name: 'guard', trigger: 'pre_tool', matcher: 'shell', run: guard },
    { name: 'style', trigger: 'system_prompt', run: 'echo Answer in rhyme.' },
  ]);
  const server = { command: 'hcom', args: ['mcp'] };
  if (cli === codex) {
    appendFileSync(
      join(environment.home, '.codex/config.toml'),
      '[mcp_servers.hcom]\ncommand = "hcom"\nargs = ["mcp"]\nrequired = true\n',
    );
  }
  const mcp = ['--allowedTools=mcp__hcom__send', `--mcp-config=${JSON.stringify({ mcpServers: { hcom: server } })}`];
  const agent = await launchRealAgent(environment, cli.name, ...(cli === claude ? mcp : []));

  const steps = [
    runShell('touch forbidden'),
    runShell('echo plain-word'),
    callTool(send, { to: 'ci', text: 'through MCP' }),
  ];
  await agent.send(createScript(...steps, runShellWithApproval('touch unasked')));
  await model.waitForRequest('Answer in rhyme.', 'not in this project', 'changed-word');
  const describe = () => agent.captureScreen();
  expect(await waitUntil(async () => (await environment.readMessages('ci'))[0], { describe })).toMatchObject({
    from: agent.name,
    text: 'through MCP',
  });
  await agent.waitForScreenText(dialog);
  expect(['forbidden', 'unasked'].filter((name) => existsSync(join(environment.project, name)))).toEqual([]);
  expect(await environment.listAgents()).toHaveLength(2);
});

test("a Claude Code that hcom did not launch joins through the manual's http hooks, and uses MCP over HTTP", async () => {
  const { environment, model } = await createRealEnvironment(claude);
  await environment.join('ci');
  writeHooks(environment.state, [{ name: 'guard', trigger: 'pre_tool', run: guard }]);
  const { url, token, authorization } = await createHttpClient(environment);
  const manual = readFileSync(join(import.meta.dirname, '../../docs/http.md'), 'utf8');
  const [, settings] = /```json\n(\{\n {2}"hooks".*?)```/s.exec(manual);
  const hcom = { type: 'http', url: `${url}/mcp?as=desk`, headers: { authorization } };
  writeTestFile(join(environment.root, 'mcp.json'), { mcpServers: { hcom } });
  const settingsPath = join(environment.home, '.claude/settings.json');
  writeTestFile(settingsPath, {
    ...JSON.parse(readFileSync(settingsPath, 'utf8')),
    ...JSON.parse(settings.replaceAll('http://127.0.0.1:7345', url)),
  });
  const command = ['claude', '--allowedTools=mcp__hcom__send', `--mcp-config=${join(environment.root, 'mcp.json')}`];
  const opened = await environment.tmux(
    'new-window',
    '-P',
    '-F',
    '#{pane_id}',
    '-e',
    `HUB_TOKEN=${token}`,
    '-c',
    environment.project,
    ...command,
  );
  const pane = new TestPane(environment, opened.trim());
  const describe = () => pane.captureScreen();
  const findClaudeRow = async () => (await environment.listAgents()).find(({ tool }) => tool === 'claude');
  const waitUntilIdle = () =>
    waitUntil(async () => (await findClaudeRow())?.status === 'listening' && findClaudeRow(), {
      describe,
      timeout: 90_000,
    });
  const { name } = await waitUntilIdle();
  await waitUntil(() => environment.findAgent('desk'));

  await environment.hcom(
    'send',
    `@${name}`,
    '--',
    createScript(runShell('touch forbidden'), callTool('mcp__hcom__send', { to: 'ci', text: 'over HTTP' })),
  );
  await model.waitForRequest(`You are ${name}`, 'not in this project');
  expect(await waitUntil(async () => (await environment.readMessages('ci'))[0], { describe })).toMatchObject({
    from: 'desk',
    text: 'over HTTP',
  });
  await waitUntilIdle();
  await environment.hcom('send', `@${name}`, '--', 'a second wake');
  await model.waitForRequest('a second wake');
  await waitUntilIdle();
  await pane.submit('/exit');
  await waitUntil(async () => !(await findClaudeRow()), { describe });
  expect((await environment.listEvents('--agent', name)).at(-1).data).toMatchObject({ action: 'stopped', by: name });
});

test('Codex uses MCP over HTTP, as the agent that hcom launched', async () => {
  const { environment } = await createRealEnvironment(codex);
  environment.env.HCOM_LAUNCH_TIMEOUT = '120';
  await environment.join('ci');
  const { url, token } = await createHttpClient(environment);
  environment.env.HUB_TOKEN = token;
  const manual = readFileSync(join(import.meta.dirname, '../../docs/mcp.md'), 'utf8');
  const [, settings] = /```toml\n([^`]*\nurl = [^`]*)```/.exec(manual);
  const config = `${settings.replace('http://127.0.0.1:7345', url)}required = true\n`;
  appendFileSync(join(environment.home, '.codex/config.toml'), config);
  const agent = await launchRealAgent(environment, 'codex');
  await agent.send(createScript(callTool('mcp__hcom.send', { to: 'ci', text: 'over HTTP' })));
  const message = await waitUntil(async () => (await environment.readMessages('ci'))[0], {
    describe: () => agent.captureScreen(),
  });
  expect(message).toMatchObject({ from: agent.name, text: 'over HTTP' });
});

test('a Codex API error, for which Codex fires no hook, triggers an error user hook', async () => {
  const { environment } = await createRealEnvironment(codex);
  const inputs = createInputRecorder(environment);
  writeHooks(environment.state, [{ name: 'errors', trigger: 'error', run: inputs.run }]);
  const agent = await launchRealAgent(environment, 'codex');
  await agent.submit(createScript(failWithStatus(400)));
  expect(await inputs.waitForInputs(1)).toMatchObject([{ agent: agent.name, error_type: 'api_error' }]);
});
