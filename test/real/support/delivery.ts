import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findCli, type Usage } from '../../../hooks/index.ts';
import { captureScreens } from '../../../src/core/agents/screen-capture.ts';
import { typeWake } from '../../../src/core/wake/typing.ts';
import { findAgent } from '../../../src/store/agents.ts';
import { openRuntime } from '../../support/runtime.ts';
import { waitUntil } from '../../support/wait-until.ts';
import type { ModelRequest } from '../model/model.ts';
import {
  createPause,
  createScript,
  failWithStatus,
  failWithUsageLimit,
  replyText,
  runShell,
  runShellWithApproval,
} from '../model/script.ts';
import { launchBlockedAgent, launchRealAgent } from './launched-agent.ts';
import { createRealEnvironment, type RealCli, writeTestFile } from './real-cli.ts';

export const countOccurrences = (request: ModelRequest, text: string) => request.text.split(text).length - 1;

interface DeliveryOptions {
  bypassFlag: string;
  /** The file that lists the trusted projects, relative to the home directory. */
  trustFile: string;
  printArgs: string[];
  /** The JSON file for the user's own hooks, relative to the home directory. */
  hooksFile: string;
  /** The arguments that let those hooks run without a review. */
  hookTrustArgs?: string[];
  /** Configures Ctrl-J to submit, and Enter to insert a newline. */
  bindSubmitToCtrlJ(home: string): void;
}

/** Delivery tests for Claude Code and Codex. Each covers several scenarios, because starting a CLI is slow. */
export function testDelivery(cli: RealCli, options: DeliveryOptions) {
  const { bypassFlag, trustFile, printArgs, hooksFile, hookTrustArgs = [], bindSubmitToCtrlJ } = options;
  async function startAgent(...args: string[]) {
    const { environment, model } = await createRealEnvironment(cli);
    const agent = await launchRealAgent(environment, cli.name, ...args);
    const expectDelivery = async (text: string) => {
      await agent.send(text);
      expect(countOccurrences(await model.waitForRequest(text), text)).toBe(1);
      await agent.waitUntilIdle();
    };
    return { environment, model, agent, expectDelivery };
  }

  test('a launch stops at the trust dialog, and a message does not confirm it', async () => {
    const { environment, model } = await createRealEnvironment(cli);
    const file = join(environment.home, trustFile);
    writeTestFile(file, readFileSync(file, 'utf8').replace(environment.project, '/elsewhere'));
    expect(await environment.start(['git', 'init']).done).toMatchObject({ code: 0 });
    const agent = await launchBlockedAgent(environment, 'folder trust dialog', cli.name);
    await agent.send('too-early');
    await agent.waitForRow(/"unread_count":1/);
    await agent.waitForScreenText('Trust this folder?');
    expect(model.turns).toEqual([]);
  });

  test('print mode and the transcript report the same token usage as the model', async () => {
    const { environment, model } = await createRealEnvironment(cli);
    const adapter = findCli(cli.name);
    const { env, project: directory, root } = environment;
    const request = {
      executable: join(environment.bin, cli.name),
      shimPath: '/usr/bin/true',
      approvedCommands: [],
      env,
      directory,
    };
    async function runTurn(args: string[], overrides = {}, previousUsage?: Usage) {
      const prepared = await adapter.prepareLaunch({
        ...request,
        args,
        cliDirectory: root,
        agentDirectory: root,
        ...overrides,
      });
      const { code, stdout, stderr } = await environment.start([cli.name, ...prepared.args]).done;
      expect(code, stderr).toBe(0);
      return stdout
        .split('\n')
        .map(adapter.print.createReader(directory, previousUsage))
        .findLast((output) => output.usage);
    }
    const getExpectedUsage = (requests: ModelRequest[]) =>
      Object.fromEntries(Object.entries(model.sumTokens(requests)).map(([kind, count]) => [`${kind}Tokens`, count]));

    const args = [...printArgs, createScript(runShell('echo hi'), replyText('done'))];
    const first = await runTurn(adapter.print.buildFirstTurnArgs(args));
    expect(first).toMatchObject({
      events: [{ kind: 'turn-end', reply: 'done' }],
      usage: getExpectedUsage(model.turns),
    });
    const history = { conversationId: first.events[0].conversationId, isFork: false };
    const nextTurn = await runTurn(adapter.print.buildNextTurnArgs(args), { history, prompt: '-again' }, first.usage);
    expect(nextTurn.usage).toMatchObject(getExpectedUsage([model.findRequest(args.at(-1), '-again')]));
    const transcripts = await adapter.loadTranscripts();
    expect(await transcripts.readUsage(await transcripts.find(history.conversationId, env))).toMatchObject(
      getExpectedUsage(model.turns),
    );
  });

  test('the pane shows the sender, and instructions are injected again after compaction and /clear', async () => {
    const { model, agent, expectDelivery } = await startAgent();
    await agent.send('first-mail', '--from', 'ada');
    expect((await model.waitForRequest('first-mail')).text).toContain(agent.name);
    await agent.waitForScreenText(/ada.*first-mail/);
    await agent.waitUntilIdle();

    await agent.waitUntilReady();
    await agent.submit('/compact');
    await agent.waitForScreenText(/Compacted|Context compacted/);
    await expectDelivery('after-compact');
    expect(model.findRequest('after-compact', agent.name, 'hcom send')).toBeDefined();

    await agent.waitUntilReady();
    await agent.submit('/clear');
    await waitUntil(async () => !(await agent.captureScreen()).includes('after-compact'));
    // Codex reports the new conversation only with its first prompt, and a draft rules out a typed wake.
    await agent.type('a new topic');
    await agent.send('beside-new-draft');
    await waitUntil(
      async () => model.findRequest('beside-new-draft') || (await agent.getRow()).held?.reason === 'draft',
    );
    await agent.press('C-u');
    expect((await model.waitForRequest('beside-new-draft')).text).not.toContain('after-compact');
    await agent.waitUntilIdle();
    await expectDelivery('after-clear');
    expect(model.findRequest('after-clear', agent.name, 'hcom send').text).not.toContain('after-compact');
  });

  test(`a message wakes the agent under ${bypassFlag}, with and without a draft`, async () => {
    const { model, agent, expectDelivery } = await startAgent(bypassFlag);
    await expectDelivery('empty-prompt');
    await agent.type('half a thought');
    await expectDelivery('beside-draft');
    await agent.waitForScreenText(/[❯›]\shalf a thought\s*\n/);
    expect(model.findRequest('half a thought')).toBeUndefined();
  });

  test('messages are delivered after Esc, an API error, a dismissed dialog and copy mode', async () => {
    const { environment, model, agent, expectDelivery } = await startAgent();
    const pause = createPause();
    await agent.submit(createScript(runShell('echo hi'), pause));
    await pause.reached;
    await agent.press('Escape');
    await agent.waitForScreenText(/interrupted/i);
    await expectDelivery('after-escape');

    await agent.submit(createScript(failWithStatus(400)));
    await agent.waitForScreenText('scripted failure');
    await expectDelivery('after-error');

    const approved = join(environment.home, 'approved');
    await agent.submit(createScript(runShellWithApproval(`touch ${approved}`)));
    await agent.waitForScreenText('1. Yes');
    await agent.send('after-dialog');
    await agent.waitForRow(/"status":"blocked"/);
    await agent.press('Escape');
    await model.waitForRequest('after-dialog');
    await agent.waitUntilIdle();
    expect(existsSync(approved)).toBe(false);

    await agent.tmux('copy-mode');
    await agent.send('in-copy-mode');
    await waitUntil(
      async () => model.findRequest('in-copy-mode') || /copy mode/.test(JSON.stringify(await agent.getRow())),
    );
    expect(await agent.tmux('display-message', '-p', '#{pane_in_mode}')).toBe('1\n');
    await agent.press('-X', 'cancel');
    await model.waitForRequest('in-copy-mode');
  });

  test("the user's own hooks: a refused message stays unread, and a continued turn is not idle", async () => {
    const { environment, model } = await createRealEnvironment(cli);
    const [refuseMarker, continueMarker] = ['refuse', 'continue'].map((name) => join(environment.home, name));
    const pause = createPause();
    const buildHook = (marker: string, reason: string) => [
      {
        hooks: [
          {
            type: 'command',
            command: `cat >/dev/null; rm ${marker} 2>/dev/null || exit 0; echo ${reason} >&2; exit 2`,
          },
        ],
      },
    ];
    const hooks = {
      UserPromptSubmit: buildHook(refuseMarker, 'not-now'),
      Stop: buildHook(continueMarker, createScript(pause)),
    };
    const file = join(environment.home, hooksFile);
    writeTestFile(file, { ...(existsSync(file) && JSON.parse(readFileSync(file, 'utf8'))), hooks });
    const agent = await launchRealAgent(environment, cli.name, ...hookTrustArgs);

    writeTestFile(refuseMarker, '');
    await agent.send('refused-mail');
    await agent.waitForRow(/"reason":"refused"/);
    expect(model.turns).toEqual([]);
    writeTestFile(continueMarker, '');
    await agent.press('C-u');
    await agent.submit('hello again');
    const request = await model.waitForRequest('hello again');
    expect([countOccurrences(request, 'refused-mail'), countOccurrences(request, `You are ${agent.name} `)]).toEqual([
      1, 1,
    ]);

    await pause.reached;
    expect((await environment.listEvents('--type', 'status')).slice(-2).map(({ data }) => data.context)).toEqual([
      'prompt',
      'turn_end_hooks',
    ]);
    pause.release();
    await agent.waitUntilIdle();
  });

  test("a typed wake uses the user's submit key, and is removed from a draft that begins at the same moment", async () => {
    const { environment, model } = await createRealEnvironment(cli);
    bindSubmitToCtrlJ(environment.home);
    const agent = await launchRealAgent(environment, cli.name, bypassFlag);
    await agent.send('other-key');
    await model.waitForRequest('other-key');
    await agent.waitUntilIdle();
    await agent.waitUntilReady();

    const record = findAgent(openRuntime(environment).store, agent.name);
    const [emptyPrompt] = await captureScreens([record]);
    await agent.type('mi');
    expect(await typeWake(record, emptyPrompt, { enterDelayMs: 0 })).toBe('blocked');
    await agent.press('-l', 'ne');
    await agent.waitForScreenText(/[❯›]\smine\s*\n/);
  });

  test('a usage limit is listed until a turn succeeds', async () => {
    const { model, agent } = await startAgent();
    await agent.send(createScript(failWithUsageLimit()));
    await agent.waitForRow(/limit/);
    await agent.submit('try-again');
    await model.waitForRequest('try-again');
    await agent.waitUntilIdle();
    expect(JSON.stringify(await agent.getRow())).not.toMatch(/limit/);
  });

  test('a backlog over the context limit arrives intact and in order, and an oversized message is truncated', async () => {
    const { environment, model, agent } = await startAgent();
    const pause = createPause();
    await agent.submit(createScript(pause, replyText('done')));
    await pause.reached;
    const bodies = Array.from({ length: 12 }, (_, index) => `part-${index}-${'é'.repeat(2500)}-end`);
    for (const body of bodies) await agent.send(body);
    pause.release();
    const request = await model.waitForRequest(...bodies);
    const indexes = bodies.map((body) => request.text.indexOf(body));
    expect(indexes).toEqual(indexes.toSorted((left, right) => left - right));
    expect(bodies.map((body) => countOccurrences(request, body))).toEqual(bodies.map(() => 1));
    await agent.waitUntilIdle();

    await agent.send(`opening-${'x'.repeat(30_000)}-closing`);
    const { text } = await model.waitForRequest('opening-xxx');
    expect(text).not.toContain('-closing');
    const [, command] = /hcom ((?:[\w-]+ )+\d+)/.exec(text.slice(text.indexOf('opening-xxx')));
    expect(await environment.hcom(...command.split(' '))).toContain('x-closing');
  });
}
