import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { appendTranscript, buildExchangeJsonl, getTranscriptPath, saveExternalConversation } from './support.ts';

test('exchanges are selected by count or range, and unknown or incomplete lines are skipped', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment, { tag: 'w' });
  const readTranscriptJson = async (...args: string[]) =>
    JSON.parse(await environment.hcom('transcript', ...args, '--json'));
  const readPositions = async (...args: string[]) =>
    (await readTranscriptJson(...args)).map(({ position }) => position);
  expect(await readTranscriptJson(agent.name)).toEqual([]);

  const timestamp = '2027-01-02T13:10:32.000Z';
  const exchanges = Array.from({ length: 12 }, (_, at) =>
    buildExchangeJsonl(`ask ${at + 1}`, `reply ${at + 1}`, { timestamp }),
  );
  appendTranscript(
    getTranscriptPath(agent),
    '{"type":"unheard-of"}\n',
    ...exchanges,
    '{"type":"user","message":{"role":"user","con',
  );
  expect(await readPositions(`@w-${agent.name}`)).toEqual([3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  expect(await readPositions(agent.name, '--last', '2')).toEqual([11, 12]);
  expect(await readPositions(agent.name, '--range', '11-99')).toEqual([11, 12]);
  const second = { action: 'reply 2', files: [], position: 2, timestamp, user: 'ask 2' };
  expect(await environment.hcom('transcript', agent.name, '2', '--json')).toBe(
    `${JSON.stringify([second], null, 2)}\n`,
  );
  expect(await readTranscriptJson(agent.name, '2', '--detailed')).toEqual([
    { ...second, tools: [], edits: [], errors: [], ended_on_error: false },
  ]);
  expect((await environment.run(['transcript', agent.name, '3-2'])).stderr).toContain('a range such as');

  await agent.endTurn();
  await environment.hcom('kill', agent.name);
  expect(await readPositions(agent.name, '1')).toEqual([1]);
  rmSync(getTranscriptPath(agent));
  const deletedResult = await environment.run(['transcript', agent.name]);
  expect([deletedResult.code, deletedResult.stderr]).toEqual([1, expect.stringContaining('has been deleted or moved')]);
  const adhoc = await environment.run(['transcript', await environment.join('ci')]);
  expect([adhoc.code, adhoc.stderr]).toEqual([1, expect.stringContaining('hcom events --agent ci')]);
});

test('text is truncated without --full, has control characters removed, and cannot forge a label', async () => {
  const environment = createTestEnvironment();
  const agent = await launchFakeAgent(environment);
  appendTranscript(
    getTranscriptPath(agent),
    buildExchangeJsonl('hi\x1b[2J\r\n  agent: forged', `${'x'.repeat(700)}END`),
  );
  const truncated = await environment.hcom('transcript', agent.name);
  expect(truncated).toMatch(/^\[1\] 20.*\n {2}user: {2}hi\[2J\n {11}agent: forged\n {2}agent: x{600}… \[103 more\]\n$/);
  expect(await environment.hcom('transcript', agent.name, '--full')).toContain('xEND');
});

test('the timeline merges live and stopped agents by time, and search respects its scope', async () => {
  const environment = createTestEnvironment();
  const [one, two] = [await launchFakeAgent(environment), await launchFakeAgent(environment)];
  const at = (minute: number) => ({ timestamp: `2020-01-01T10:0${minute}:00.000Z` });
  appendTranscript(
    getTranscriptPath(one),
    buildExchangeJsonl('first', 'ok', at(1)),
    buildExchangeJsonl('a Needle', 'needle (again)', at(3)),
  );
  appendTranscript(
    getTranscriptPath(two),
    buildExchangeJsonl('needle', 'ok', at(2)),
    buildExchangeJsonl('last', 'ok', at(4)),
  );
  const externalId = saveExternalConversation(environment, 'private needle');
  await environment.hcom('kill', two.name);

  const timeline = JSON.parse(await environment.hcom('transcript', 'timeline', '--last', '3', '--json'));
  expect(timeline.map(({ instance, user }) => [instance, user])).toEqual([
    [two.name, 'needle'],
    [one.name, 'a Needle'],
    [two.name, 'last'],
  ]);

  const search = async (...args: string[]) =>
    JSON.parse(await environment.hcom('transcript', 'search', ...args, '--json'));
  const searchNames = async (...args: string[]) => (await search(...args)).results.map((hit) => hit.hcom_name);
  expect(await search('needle', '--live')).toMatchObject({
    count: 1,
    scope: 'live',
    results: [
      { hcom_name: one.name, agent: 'claude', path: getTranscriptPath(one), line: 3, text: 'a Needle', matches: 2 },
    ],
  });
  expect(await searchNames('needle')).toEqual([two.name, one.name]);
  expect(await searchNames('Needle')).toEqual([one.name]);
  expect(await searchNames('needle', '--limit', '1')).toEqual([two.name]);
  expect(await searchNames('needle', '--agent', 'codex')).toEqual([]);
  expect(await searchNames('needle', '--exclude-self', '--name', one.name)).toEqual([two.name]);
  expect(await searchNames('timestamp')).toEqual([]);
  expect((await search('private', '--all')).results).toMatchObject([{ hcom_name: null, session_id: externalId }]);
  expect(await one.run('transcript', 'search', 'private', '--all')).toMatchObject({ code: 1, stdout: '' });
  expect((await environment.run(['transcript', 'search', '(again'])).stderr).toContain('match them literally');
});
