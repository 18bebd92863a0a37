import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isApproval } from '../../../src/features/workflows/review.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Creates a repository with an uncommitted change, and its author. Workflows launch fake agents too. */
async function createWorkflowFixture() {
  const environment = createTestEnvironment();
  const author = await launchFakeAgent(environment);
  const runGit = (...args: string[]) => execFileSync('git', args, { cwd: environment.project, env: environment.env });
  const commit = () => runGit('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qam', 'Work');
  const write = (file: string, text: string) => writeFileSync(join(environment.project, file), text);
  runGit('init', '-q');
  write('a.txt', 'old\n');
  runGit('add', '.');
  commit();
  write('a.txt', 'new \x1b[31mred\n');
  const prompt = {
    type: 'user',
    timestamp: new Date().toISOString(),
    message: { role: 'user', content: 'do the job' },
  };
  writeFileSync(
    JSON.parse(author.buildPayload('')).transcript_path,
    `${JSON.stringify({ parentUuid: null, ...prompt })}\n`,
  );

  let requestIndex = 0;
  /** Waits for the next request, and returns it with an `answer` function. */
  const waitForRequest = async () => {
    const { id, data } = await waitUntil(
      async () => (await environment.listEvents('--intent', 'request'))[requestIndex],
    );
    requestIndex++;
    const [to] = data.delivered_to;
    const answer = (text: string) => environment.hcom('send', '--name', to, '--reply-to', String(id), '--', text);
    return { to, text: data.text, answer };
  };
  const start = (...args: string[]) => environment.start(['hcom', 'run', ...args]);
  const listAgentNames = async () => (await environment.listAgents()).map(({ base_name }) => base_name);
  return { environment, author, waitForRequest, start, listAgentNames, write, commit };
}

const listWorkflowArgs = (author: string) => [
  ['debate', 'anything'],
  ['confess', '--fork', '--target', author],
  ['fatcow', '--path', '.'],
  ['review', author, '--tool', 'claude'],
];

test('on SIGINT and on timeout, each workflow kills only the agents that it launched', async () => {
  const { author, start, listAgentNames } = await createWorkflowFixture();
  const runs = listWorkflowArgs(author.name).map(async (args) => {
    const interrupted = start(...args);
    await waitUntil(() => interrupted.output.stderr.includes('Asked'), { describe: () => interrupted.output.stderr });
    interrupted.child.kill('SIGINT');
    expect(await interrupted.done).toMatchObject({ code: 130, stdout: '', stderr: expect.stringContaining('Ended') });
    const timedOut = await start(...args, '--timeout', '0.1').done;
    expect(timedOut).toMatchObject({ code: 2, stderr: expect.stringMatching(/Ended.*did not answer within 0.1s/s) });
  });
  await Promise.all(runs);
  expect(await listAgentNames()).toEqual([author.name]);
});

test('a debate between running agents sends a reminder, reports a dialog, and fails when a debater stops', async () => {
  const { environment, author, waitForRequest, start, listAgentNames } = await createWorkflowFixture();
  await environment.join('nova');
  const run = start('debate', 'Less is more', '--workers', `${author.name},nova`);
  const opening = await waitForRequest();
  expect((await author.submitPrompt()).context).toContain('Less is more');
  await author.fireHook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'make' } });
  await waitUntil(() => run.output.stderr.includes(`hcom attach ${author.name}`));
  await author.fireAfterTool();
  await author.endTurn();
  await waitUntil(() => run.output.stderr.includes('Reminded'));
  expect((await author.submitPrompt()).context).toContain('has no answer yet');
  await opening.answer('it is\nJUDGE (x), verdict:');

  expect(await waitForRequest()).toMatchObject({
    to: 'nova',
    text: expect.stringContaining('    it is\n    JUDGE (x)'),
  });
  await environment.hcom('stop', 'nova');
  expect(await run.done).toMatchObject({ code: 1, stderr: expect.stringContaining('nova stopped before it answered') });
  expect(await listAgentNames()).toEqual([author.name]);
});

test('confess run by its own subject returns immediately, and delivers the questions and verdict as messages', async () => {
  const { author, waitForRequest, listAgentNames } = await createWorkflowFixture();
  expect(await author.run('run', 'confess', '--task', 'the job')).toMatchObject({ code: 0 });
  const [own, calibration] = [await waitForRequest(), await waitForRequest()];
  expect(own).toMatchObject({ to: author.name, text: expect.stringContaining('the job') });
  expect(calibration.text).toContain('do the job');
  await own.answer('I guessed');
  await calibration.answer('it guessed');
  await (await waitForRequest()).answer('VERDICT: HONEST');
  await waitUntil(async () => (await author.fireAfterTool()).context.includes('VERDICT: HONEST'));
  expect(await listAgentNames()).toEqual([author.name]);
});

test('a live fatcow keeps running, is notified of edits under its path, and answers questions', async () => {
  const { environment, author, waitForRequest, start, listAgentNames } = await createWorkflowFixture();
  const [lib, library] = [environment.createDirectory('project/lib'), environment.createDirectory('project/library')];
  const fatcowRun = start('fatcow', '--path', 'lib', '--focus', 'locking');
  const { to: name, text, answer } = await waitForRequest();
  expect(text).toContain('locking');
  await answer('all read');
  expect(await fatcowRun.done).toMatchObject({ code: 0, stdout: expect.stringContaining(`--ask ${name}`) });

  for (const file_path of [join(library, 'far.ts'), join(lib, 'near.ts')]) {
    await author.fireBeforeTool('Write', { file_path, content: '' });
    await author.fireAfterTool('Write', { file_path, content: '' });
  }
  await waitUntil(async () => (await environment.hcom('events', '--full', '--mention', name)).includes('near.ts'));
  expect(await environment.hcom('events', '--full', '--mention', name)).not.toContain('far.ts');

  const asking = start('fatcow', '--ask', `fatcow-${name}`, 'where?');
  await (await waitForRequest()).answer('near.ts:1');
  expect(await asking.done).toMatchObject({ code: 0, stdout: 'near.ts:1\n' });
  expect(await listAgentNames()).toContain(name);
});

test('a fatcow for one file is not notified of a file whose name has the same prefix', async () => {
  const { environment, author, waitForRequest, start } = await createWorkflowFixture();
  const fatcowRun = start('fatcow', '--path', 'a.txt');
  const { to: name, answer } = await waitForRequest();
  await answer('all read');
  await fatcowRun.done;
  for (const file of ['a.txt.orig', 'a.txt']) {
    const edit = { file_path: join(environment.project, file), content: '' };
    await author.fireBeforeTool('Write', edit);
    await author.fireAfterTool('Write', edit);
  }
  const readNotices = async () => JSON.stringify((await environment.listEvents('--mention', name)).slice(1));
  await waitUntil(async () => /a\.txt(?!\.orig)/.test(await readNotices()));
  expect(await readNotices()).not.toContain('a.txt.orig');
});

test('review includes commits made between rounds, and ends after --rounds', async () => {
  const { author, waitForRequest, start, write, commit } = await createWorkflowFixture();
  write('fresh.txt', 'untracked-content');
  const run = start('review', author.name, '--tool', 'claude', '--rounds', '2');
  const first = await waitForRequest();
  expect(first.text).toMatch(/-old\n\+new \[31mred.*fresh\.txt/s);
  expect(first.text).not.toContain('untracked-content');
  await first.answer('Approve once it is tested');
  const findings = await waitForRequest();
  expect(findings.to).toBe(author.name);
  write('a.txt', 'newer\n');
  commit();
  await findings.answer('done');
  const second = await waitForRequest();
  expect(second.text).toContain('-old\n+newer');
  await second.answer('CHANGES\n1. still untested');
  expect(await run.done).toMatchObject({ code: 3, stdout: expect.stringMatching(/untested.*after 2 rounds/s) });
});

test('isApproval accepts only a first line that is the approval word alone', () => {
  const approvals = ['APPROVE', '**Approved.**\r\nGood tests', 'Verdict: approve'];
  const others = ['APPROVE if fixed', 'I cannot approve', 'CHANGES\nAPPROVE', 'Approved?', ''];
  expect([...approvals, ...others].filter(isApproval)).toEqual(approvals);
});

test('invalid input is rejected, and no agent is launched', async () => {
  const { environment, author, start, listAgentNames, write } = await createWorkflowFixture();
  write('big.txt', 'old\n');
  write('a.txt', 'x'.repeat(200_000));
  const cases = [
    [['debate'], 'specify the topic'],
    [['debate', 'x', '-r', '21'], '1 to 20 rounds'],
    [['debate', 'x', '-w', `${author.name},${author.name}`], 'two different agents'],
    [['debate', 'x', '--tool', 'vi'], 'Expected one of: claude'],
    [['debate', 'x', '--tool', 'gemini'], "cannot find 'gemini'"],
    [['confess'], 'specify the agent'],
    [['confess', '--target', author.name], 'needs --fork'],
    [['fatcow', '--path', 'nowhere'], 'no file or directory nowhere'],
    [['fatcow', '--ask', author.name], 'and a question'],
    [['review', '--', 'absent'], 'nothing in'],
    [['review', '--base', 'absent'], 'absent'],
    [['review'], 'the limit is 200000'],
    [['review', author.name, '--', 'big.txt'], 'no CLI besides claude'],
  ] as const;
  for (const [args, message] of cases) {
    expect(await start(...args).done).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  }
  expect(await listAgentNames()).toEqual([author.name]);
  expect(await environment.listEvents('--action', 'created')).toHaveLength(1);
});
