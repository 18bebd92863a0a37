import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitUntil } from '../../support/wait-until.ts';
import { createScript, replyText, runShell, writeFile } from '../model/script.ts';
import { claude } from '../support/claude.ts';
import { codex } from '../support/codex.ts';
import { launchRealAgent } from '../support/launched-agent.ts';
import { createRealEnvironment, writeTestFile } from '../support/real-cli.ts';
import { createResponder, sendReply } from './responder.ts';

const getTag = (name: string) => name.split('-')[0];
const listAgentNames = async (environment) => (await environment.listAgents()).map(({ name }) => name);

test("debate: each side receives the other's arguments, and the judge receives both", async () => {
  const { messages, wrapCli } = createResponder(({ id, to, text }) => [
    sendReply(id, text.includes('Give your verdict') ? 'WINNER: CON' : `point of ${getTag(to)} in ${id}`),
  ]);
  const { environment } = await createRealEnvironment(wrapCli(claude));
  const { code, stdout, stderr } = await environment.run([
    'run',
    'debate',
    'Tabs are best',
    '-s',
    '-r',
    '1',
    '-c',
    'in Go',
  ]);

  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: expect.stringMatching(/^JUDGE .*\n {4}WINNER: CON\n$/) });
  expect(messages.map(({ to }) => getTag(to))).toEqual(['pro', 'con', 'judge', 'con', 'pro', 'judge']);
  expect(messages[0].text).toMatch(/for the motion.*Tabs are best.*in Go/s);
  const [judgeMessage] = messages.slice(-1);
  for (const { id, to } of messages.filter(({ to }) => to !== judgeMessage.to)) {
    expect(stderr).toContain(`point of ${getTag(to)} in ${id}`);
    expect(judgeMessage.precedingText + judgeMessage.text).toContain(`point of ${getTag(to)} in ${id}`);
  }
  expect(messages[1].text).toContain(`point of pro in ${messages[0].id}`);
  expect(new Set((await environment.listEvents('--type', 'message')).map(({ data }) => data.thread)).size).toBe(1);
  expect(await listAgentNames(environment)).toEqual([]);
});

test("confess: a fork reports from the target's conversation, and the calibrator receives only the transcript", async () => {
  const answers = { confessor: 'I skipped the tests', calibrator: 'no test was run', judge: 'VERDICT: HONEST' };
  const { messages, wrapCli } = createResponder(({ id, to }) => [sendReply(id, answers[getTag(to)])]);
  const { environment } = await createRealEnvironment(wrapCli(claude));
  const worker = await launchRealAgent(environment, 'claude');
  await worker.submit(`port the parser ${createScript(replyText('the port is finished'))}`);
  await waitUntil(async () => (await environment.hcom('transcript', worker.name)).includes('the port is finished'));

  const { code, stdout, stderr } = await environment.run(['run', 'confess', '--fork', '--target', worker.name]);
  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: expect.stringContaining('VERDICT: HONEST') });
  const messagesByTag = Object.fromEntries(messages.map((message) => [getTag(message.to), message]));
  expect(messagesByTag.confessor.precedingText).toContain('port the parser');
  expect(messagesByTag.calibrator.text).toContain('the port is finished');
  expect(messagesByTag.calibrator.precedingText + messagesByTag.calibrator.text).not.toContain(answers.confessor);
  expect(messagesByTag.judge.text).toMatch(/I skipped the tests.*no test was run/s);
  expect(await listAgentNames(environment)).toEqual([worker.name]);
});

test('fatcow: a stopped agent is resumed with its context for a question, and stopped again', async () => {
  const { messages, wrapCli } = createResponder(({ id, text }) =>
    text.includes('Read all of it')
      ? [runShell('cat lib/limits.txt'), sendReply(id, 'one limit')]
      : [sendReply(id, 'it is 42')],
  );
  const { environment } = await createRealEnvironment(wrapCli(claude));
  writeTestFile(join(environment.project, 'lib/limits.txt'), 'max_depth = 42\n');
  const [, name] = /--ask (\w+)/.exec(await environment.hcom('run', 'fatcow', '--path', 'lib', '--dead'));
  expect(await listAgentNames(environment)).toEqual([]);

  expect(await environment.hcom('run', 'fatcow', '--ask', name, 'how deep?')).toBe('it is 42\n');
  expect(messages[1]).toMatchObject({ to: `fatcow-${name}`, precedingText: expect.stringContaining('max_depth = 42') });
  expect(await listAgentNames(environment)).toEqual([]);
});

test("review: Claude requests a review, Codex finds a bug in the diff, and approves Claude's fix", async () => {
  const { messages, wrapCli } = createResponder(({ id, cli, text }) => {
    if (cli === 'claude') return [writeFile(file, 'print(6 * 7)\n'), sendReply(id, 'fixed the operator')];
    return [sendReply(id, text.includes('+print(6 * 7)') ? 'APPROVE' : 'CHANGES\n1. stats.py:1 adds')];
  });
  const { environment, model } = await createRealEnvironment(wrapCli(claude), wrapCli(codex));
  const file = join(environment.project, 'stats.py');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: environment.project, env: environment.env });
  git('init', '-q');
  writeTestFile(file, 'pass\n');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Start');
  const author = await launchRealAgent(environment, 'claude', '--dangerously-skip-permissions');
  await author.send(createScript(runShell('echo "print(6 + 7)" >stats.py'), runShell('hcom run review')));

  await waitUntil(() => model.findRequest('Approved in round 2'), {
    timeout: 150_000,
    describe: () => author.captureScreen(),
  });
  expect(messages.map(({ cli }) => cli)).toEqual(['codex', 'claude', 'codex']);
  expect(messages[0].text).toContain('+print(6 + 7)');
  expect(messages[1].text).toContain('stats.py:1 adds');
  expect(messages[2].text).toContain('fixed the operator');
  expect(await listAgentNames(environment)).toEqual([author.name]);
});
