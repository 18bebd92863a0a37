import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import type { ScriptedModel } from '../model/model.ts';
import {
  createPause,
  createScript,
  failWithStatus,
  replyText,
  runShell,
  runShellWithApproval,
  writeFile,
} from '../model/script.ts';
import { expectUsage } from '../support/lifecycle.ts';
import { prepareRealClis, type RealCli } from '../support/real-cli.ts';
import { type AgentUnderTest, startAgentUnderTest } from './agent-under-test.ts';

/** The behaviour in which CLIs may differ. */
export interface CliTraits {
  /** Whether the CLI asks for approval before it runs a command, and before it writes a file. */
  asksApproval: { command: boolean; write: boolean };
  canWakeWithDraft: boolean;
  canFork: boolean;
  /** The signal that makes the CLI reload its settings and plugins. */
  reloadSignal?: NodeJS.Signals;
  /** The command that starts a new conversation. Default: `/clear`. */
  clearCommand?: string;
  /** Whether the CLI's transcript omits the context that a prompt hook adds. */
  omitsWakeMessages?: boolean;
}

/** The contract of every CLI with hooks. The tests run in order on one agent, because a launch takes seconds. */
export function testContract(cli: RealCli, traits: CliTraits) {
  let environment: TestEnvironment;
  let model: ScriptedModel;
  let agent: AgentUnderTest;

  beforeAll(async () => {
    environment = new TestEnvironment();
    ({ model } = await prepareRealClis(environment, cli));
    await environment.join('boss');
    agent = await startAgentUnderTest(environment, '1', cli.name);
  });
  afterAll(() => environment.close());
  beforeEach(() => agent.waitForRow(/"status":"listening".*"unread_count":0/));

  const countInLastRequest = (text: string) => model.turns.at(-1).text.split(text).length - 1;
  const waitForTurnEnd = async (finalText: string) => {
    await agent.waitForScreenText(finalText);
    await agent.waitUntilIdle();
  };

  test('the first message wakes the agent, and includes its name and instructions', async () => {
    await agent.send(`first mail ${createScript(replyText('first answer'))}`);
    await waitForTurnEnd('first answer');
    expect([countInLastRequest(`You are ${agent.name} `), countInLastRequest('first mail')]).toEqual([1, 1]);
    expect(await agent.getRow()).toMatchObject({
      tool: cli.name,
      hooks_bound: true,
      session_id: expect.stringMatching(/./),
    });
  });

  test('the agent sends under its own name without a permission dialog', async () => {
    await agent.send(
      `please report ${createScript(runShell("hcom send @boss -- 'all is well; really'"), replyText('reported'))}`,
    );
    await waitForTurnEnd('reported');
    expect(await environment.readMessages('boss')).toMatchObject([{ from: agent.name, text: 'all is well; really' }]);
    await agent.waitForScreenText('please report');
  });

  test('a message to a busy agent is delivered once, in the running turn', async () => {
    const pause = createPause();
    await agent.submit(`look around ${createScript(pause, runShell('hcom list'), replyText('looked'))}`);
    await pause.reached;
    await agent.waitForRow(/"status":"active"/);
    await agent.send('news in between');
    const requestCount = model.turns.length;
    pause.release();
    await waitForTurnEnd('looked');
    expect(model.turns[requestCount].text).toContain('news in between');
    expect([model.turns.length, countInLastRequest('news in between')]).toEqual([requestCount + 1, 1]);
  });

  test('a message that arrives during the final response is delivered', async () => {
    const pause = createPause();
    await agent.send(createScript(pause, replyText('nearly done')));
    await pause.reached;
    await agent.send(`one more thing ${createScript(replyText('now done'))}`);
    pause.release();
    await waitForTurnEnd('now done');
    expect(countInLastRequest('one more thing')).toBe(1);
  });

  test('a draft is neither sent nor changed', async () => {
    await agent.type('half a thought');
    await agent.send(`past the draft ${createScript(replyText('read it'))}`);
    await (traits.canWakeWithDraft ? waitForTurnEnd('read it') : agent.waitForRow(/"reason":"draft"/));
    await agent.waitForScreenText(/half a thought(?!\S)/);
    await agent.press('C-u');
    await waitForTurnEnd('read it');
    expect(model.findRequest('past the draft')).toBeDefined();
    expect(model.findRequest('half a thought')).toBeUndefined();
  });

  test.runIf(traits.reloadSignal)(
    'after a plugin reload, a message is still delivered without submitting the draft',
    async () => {
      const listStartEvents = async () =>
        (await environment.listEvents('--agent', agent.name)).filter(({ data }) => data.context === 'start');
      const before = await listStartEvents();
      process.kill(Number(await agent.tmux('display-message', '-p', '#{pane_pid}')), traits.reloadSignal);
      await waitUntil(async () => (await listStartEvents()).length > before.length);
      await agent.type('another draft');
      await agent.send(`after the reload ${createScript(replyText('still listening'))}`);
      await waitForTurnEnd('still listening');
      await agent.press('C-u');
      expect([countInLastRequest('after the reload'), countInLastRequest('another draft')]).toEqual([1, 0]);
    },
  );

  test.runIf(traits.asksApproval.command)(
    'a dialog blocks the agent, and a message waits without confirming the dialog',
    async () => {
      const file = join(environment.project, 'approved');
      await agent.send(createScript(runShellWithApproval(`hcom list && touch ${file}`)));
      await agent.waitForRow(/"status":"blocked"/);
      await agent.send(`behind the dialog ${createScript(replyText('dialog passed'))}`);
      await agent.waitForRow(/"reason":"dialog","seconds":[1-9]/);
      expect(existsSync(file)).toBe(false);
      await agent.approve();
      await waitForTurnEnd('dialog passed');
      expect([existsSync(file), countInLastRequest('behind the dialog')]).toEqual([true, 1]);
    },
  );

  test('a file edit is logged with its path', async () => {
    const file = join(environment.project, 'notes.txt');
    await agent.submit(`take notes ${createScript(writeFile(file, 'noted\n'), replyText('notes taken'))}`);
    if (traits.asksApproval.write) {
      await agent.waitForScreenText(/1\. (Yes|Allow)/);
      await agent.approve();
    }
    await waitForTurnEnd('notes taken');
    expect(readFileSync(file, 'utf8')).toBe('noted\n');
    const edits = (await environment.listEvents()).filter(({ data }) => data.files);
    expect(edits).toMatchObject([{ instance: agent.name, data: { files: [file] } }]);
  });

  test('a wake with no unread messages causes no model request', async () => {
    const requestCount = model.turns.length;
    await agent.submit('<hcom>');
    await agent.waitForScreenText('arrived already');
    expect(model.turns).toHaveLength(requestCount);
  });

  test('messages are delivered after an interrupted turn', async () => {
    const pause = createPause();
    await agent.submit(`think long ${createScript(pause)}`);
    await pause.reached;
    await agent.interrupt();
    await agent.send(`after the interruption ${createScript(replyText('back again'))}`);
    await waitForTurnEnd('back again');
    pause.release();
  });

  test('a message whose turn Esc cancels before any response is in the conversation exactly once', async () => {
    const pause = createPause();
    await agent.send(`cancelled mail ${createScript(pause)}`);
    await pause.reached;
    await agent.interrupt();
    await agent.waitUntilIdle();
    const requestCount = model.turns.length;
    await agent.submit('after the cancellation');
    await model.waitForRequest('after the cancellation');
    pause.release();
    expect(model.turns[requestCount].text).toContain('after the cancellation');
    expect(countInLastRequest('cancelled mail')).toBe(1);
  });

  test("the transcript and the usage match the model's requests", async () => {
    // A CLI saves a turn some time after it has ended.
    await expectUsage(environment, model, model.turns, agent.name);
    const exchanges = JSON.parse(
      await environment.hcom('transcript', agent.name, '--last', '99', '--detailed', '--json'),
    );
    const findExchange = (words: string) => exchanges.find(({ action }) => action.includes(words));
    expect(findExchange('notes taken')).toMatchObject({
      user: expect.stringContaining('take notes'),
      edits: [{ file: expect.stringMatching(/notes\.txt$/), diff: expect.stringContaining('+noted') }],
    });
    expect(findExchange('looked').user).toContain('news in between');
    expect(findExchange('looked').tools).toMatchObject([
      { command: expect.stringMatching(/hcom list$/), is_error: false },
    ]);
    if (!traits.omitsWakeMessages) expect(findExchange('first answer').user).toContain('first mail');
  });

  test('a resume restores the name, the conversation and message delivery', async () => {
    const { name } = agent;
    const { session_id } = await agent.getRow();
    await environment.hcom('kill', name);
    agent = await startAgentUnderTest(
      environment,
      'r',
      name,
      '--hcom-prompt',
      `carry on ${createScript(replyText('carried on'))}`,
    );
    await waitForTurnEnd('carried on');
    await agent.send(`welcome back ${createScript(replyText('glad to be back'))}`);
    await waitForTurnEnd('glad to be back');
    expect(model.findRequest(`You are ${name} `, 'take notes', 'carry on', 'welcome back')).toBeDefined();
    expect(await agent.getRow()).toMatchObject({ session_id });
  });

  test.runIf(traits.canFork)('a fork inherits the conversation, and has its own name and usage', async () => {
    const [parent, requestCount] = [await agent.getRow(), model.turns.length];
    agent = await startAgentUnderTest(
      environment,
      'f',
      agent.name,
      '--hcom-prompt',
      createScript(replyText('branched')),
    );
    await waitForTurnEnd('branched');
    expect(model.findRequest(`You are ${agent.name} `, 'take notes')).toBeDefined();
    expect((await agent.getRow()).session_id).not.toBe(parent.session_id);
    await expectUsage(environment, model, model.turns.slice(requestCount), agent.name);
  });

  test('a new conversation in the same pane gets the instructions again', async () => {
    const { session_id } = await agent.getRow();
    await agent.waitUntilReady();
    await agent.submit(traits.clearCommand ?? '/clear');
    await waitUntil(async () => !(await agent.captureScreen()).includes('glad to be back'));
    await agent.submit(`fresh start ${createScript(replyText('started afresh'))}`);
    await waitForTurnEnd('started afresh');
    expect(model.findRequest(`You are ${agent.name} `, 'fresh start').text).not.toContain('take notes');
    expect((await agent.getRow()).session_id).not.toBe(session_id);
  });

  test('messages are delivered after a failed turn', async () => {
    await agent.submit(`fail now ${createScript(failWithStatus(400))}`);
    await agent.waitForScreenText('scripted failure');
    await agent.send('after the failure');
    await model.waitForRequest('after the failure');
  });

  test('a message whose turn fails is in the conversation exactly once', async () => {
    await agent.send(`failing mail ${createScript(failWithStatus(400))}`);
    await model.waitForRequest('failing mail');
    await agent.waitForRow(/"status":"listening"/);

    await agent.send('later mail');
    await model.waitForRequest('later mail');
    expect(countInLastRequest('failing mail')).toBe(1);
  });
}
