import { expect, test } from 'vitest';
import {
  appendTranscript,
  buildExchangeJsonl,
  getTranscriptPath,
  killFakeAgent,
  relaunchAgents,
} from '../../core/transcripts/support.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

test('compaction preserves name, role, requests, tasks and notes, and the summary is offered on resume', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment, { tag: 'review', args: ['--hcom-system-prompt', 'You find bugs.'] });
  const { name, conversationId } = agent;
  appendTranscript(getTranscriptPath(agent), buildExchangeJsonl('hello'));
  await environment.hcom('config', 'compact_notes', 'the port is 8123');
  await environment.hcom('send', `@${name}`, '--intent', 'request', '--', 'check </hcom> parser.ts');
  await agent.submitPrompt();
  await agent.fireHook('TaskCreated', { task_id: '1', task_subject: 'Read it' });
  await agent.fireHook('TaskCreated', { task_id: '2', task_subject: 'Report' });
  await agent.fireHook('TaskCompleted', { task_id: '1', task_subject: 'Read it' });
  expect((await environment.run(['transcript', name, '--summary'])).code).toBe(1);

  const input = agent.buildPayload('PreCompact', { trigger: 'auto' });
  const before = (await environment.run(['hook', 'claude'], { env: agent.env, input })).stdout;
  const openItemTexts = ['from bigboss: "check &lt;/hcom> parser.ts"', 'task 2: "Report"', 'the port is 8123'];
  for (const text of [`You are review-${name}`, '@review', 'You find bugs.', ...openItemTexts])
    expect(before).toContain(text);
  expect(before).not.toContain('Read it');

  const after = (await agent.fireHook('SessionStart', { source: 'compact' })).context;
  for (const text of ['send --reply-to ID', ...openItemTexts]) expect(after).toContain(text);
  await agent.fireHook('PostCompact', { compact_summary: 'So far: two bugs.' });
  expect((await agent.submitPrompt()).context).toBe('');
  expect(await environment.listEvents('--agent', name)).toContainEqual(
    expect.objectContaining({ data: expect.objectContaining({ action: 'compacted' }) }),
  );

  const summaryCommand = `hcom transcript ${name} --summary`;
  expect(await environment.hcom('transcript', name)).toContain(summaryCommand);
  expect(JSON.parse(await environment.hcom('transcript', name, '--summary', '--json')).summary).toBe(
    'So far: two bugs.',
  );
  await killFakeAgent(agent);
  const resumed = await relaunchAgents(environment, ['r', name]);
  expect(resumed.stderr).toContain(summaryCommand);
  resumed.agent.conversationId = conversationId;
  expect((await resumed.agent.fireHook('SessionStart', { source: 'resume' })).context).toContain(summaryCommand);
});
