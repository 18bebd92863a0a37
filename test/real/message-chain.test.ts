import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAgentUnderTest } from './contract/agent-under-test.ts';
import { createScript, replyText, runShell } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { gemini } from './support/gemini.ts';
import { opencode } from './support/opencode.ts';
import { createRealEnvironment, writeTestFile } from './support/real-cli.ts';

const clis = [claude, codex, gemini, opencode];

test("a message is forwarded through Claude Code, Codex, Gemini and OpenCode, with the Rust hcom's hooks present", async () => {
  const { environment, model } = await createRealEnvironment(...clis);
  writeRustHooks(environment.home);
  await environment.join('boss');
  const agents = [];
  for (const { name } of clis) agents.push(await startAgentUnderTest(environment, '1', name));

  const addresses = [...agents.map(({ name }) => name), 'boss'];
  const buildBody = (index: number): string =>
    index === clis.length
      ? 'baton home'
      : `baton ${createScript(runShell(`hcom send @${addresses[index + 1]} -- ${buildBody(index + 1)}`), replyText(`passed by ${addresses[index]}`))}`;
  await environment.hcom('send', `@${addresses[0]}`, '--name', 'boss', '--', buildBody(0));
  for (const [index, agent] of agents.entries()) {
    await agent.waitForScreenText(`passed by ${addresses[index]}`);
    await agent.waitForRow(/"status":"listening".*"unread_count":0/);
    expect(await agent.captureScreen()).not.toMatch(/hook.*(error|fail)/i);
  }

  expect(await environment.readMessages('boss')).toMatchObject([{ text: 'baton home' }]);
  const names = ['boss', ...addresses];
  const hops = (await environment.listEvents('--type', 'message')).map(({ data }) => [data.from, ...data.delivered_to]);
  expect(hops).toEqual(names.slice(1).map((name, index) => [names[index], name]));
  for (const { name, dialect } of clis) {
    const { text } = model.turns.findLast((request) => request.dialect === dialect);
    expect(text.match(/baton script\d+x/g), name).toHaveLength(1);
  }

  expect(await environment.hcom('kill', 'all')).toMatch(/^Killed 4$/m);
  expect(await environment.tmux('list-panes', '-aF', '#{pane_id}')).toBe(`${environment.env.TMUX_PANE}\n`);
});

/** Adds hooks that call the Rust hcom's subcommands to the settings files in which it installs them. */
function writeRustHooks(home: string) {
  const verbs = {
    '.claude': { SessionStart: 'sessionstart', PreToolUse: 'pre', PostToolUse: 'post', Stop: 'poll' },
    '.gemini': { BeforeAgent: 'gemini-beforeagent', BeforeTool: 'gemini-beforetool', AfterAgent: 'gemini-afteragent' },
  };
  for (const [directory, byEvent] of Object.entries(verbs)) {
    const path = join(home, directory, 'settings.json');
    const hooks = Object.entries(byEvent).map(([event, verb]) => [
      event,
      [{ hooks: [{ type: 'command', command: `hcom ${verb}` }] }],
    ]);
    writeTestFile(path, { ...JSON.parse(readFileSync(path, 'utf8')), hooks: Object.fromEntries(hooks) });
  }
}
