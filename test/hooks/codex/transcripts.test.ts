import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codex } from '../../../hooks/codex/codex.ts';
import { transcripts } from '../../../hooks/codex/transcripts.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { collectItems, getFixturePath, parsePrintFixture } from '../claude/recordings.ts';

const env = { CODEX_HOME: getFixturePath(codex, 'config') };
const [parentId, forkId] = ['01a2d6b7-8963-7860-8d66-0119d6ef8298', '01a2d6b7-e9df-7f70-b9b8-ccc18ca43011'];

test('a recorded transcript is parsed into exchanges', async () => {
  const exchanges = await collectItems(transcripts.readExchanges(await transcripts.find(parentId, env), { last: 99 }));
  const prompts = ['script0x\n<hcom>MAIL1\n<hcom>MAIL2', 'script1x', '<hcom>', 'script2x', 'after'];
  expect(exchanges.map((exchange) => exchange.user)).toEqual(prompts);
  const file = '/home/user/project/a.txt';
  expect(exchanges[0]).toMatchObject({
    action: 'ok\nok',
    files: [file],
    tools: [{ isError: false }, { name: 'apply_patch', file }, { name: 'Bash', command: 'ls /nope', isError: true }],
    edits: [{ file, diff: '+hi' }],
    errors: [{ tool: 'Bash', content: expect.stringContaining('No such file') }],
    endedOnError: false,
  });
  expect(exchanges[1]).toMatchObject({ errors: [{ tool: 'API' }], endedOnError: true });
});

test("a fork includes its parent's exchanges up to the fork point while the parent's file exists", async () => {
  const copy = { CODEX_HOME: createTestEnvironment().createDirectory('codex') };
  cpSync(env.CODEX_HOME, copy.CODEX_HOME, { recursive: true });
  const [parent, fork] = await Promise.all([parentId, forkId].map((id) => transcripts.find(id, copy)));
  const later = {
    type: 'event_msg',
    payload: { type: 'item_completed', item: { type: 'UserMessage', content: 'later' } },
  };
  appendFileSync(parent.path, `${JSON.stringify(later)}\n`);
  const readLastTwo = async (source) =>
    (await collectItems(transcripts.readExchanges(source, { last: 2 }))).map(
      ({ position, user }) => `${position} ${user}`,
    );
  expect(await readLastTwo(parent)).toEqual(['5 after', '6 later']);
  expect(await readLastTwo(fork)).toEqual(['5 after', '6 -forked']);
  rmSync(parent.path);
  expect(await readLastTwo(fork)).toEqual(['1 -forked']);
});

test("a fork's usage excludes its parent's", async () => {
  expect(await transcripts.readUsage(await transcripts.find(parentId, env))).toMatchObject({ inputTokens: 1000 });
  expect(await transcripts.readUsage(await transcripts.find(forkId, env))).toEqual({
    ...{ inputTokens: 100, cachedTokens: 40, outputTokens: 20, reasoningTokens: 5 },
    ...{ contextTokens: 120, contextWindow: 258_400 },
  });
});

test('a conversation is found by its latest title', async () => {
  expect(await transcripts.find('my title', env)).toMatchObject({
    conversationId: parentId,
    directory: '/home/user/project',
  });
  expect(await transcripts.find('script0x', env)).toBeUndefined();
  expect(await transcripts.list(env)).toHaveLength(2);
});

test('print mode streams JSON, and later turns omit the initial prompt', () => {
  const args = ['-m', 'm', 'e', 'fix it'];
  expect([args, ['-m', 'exec']].map(codex.print.isRequested)).toEqual([true, false]);
  expect(codex.print.buildFirstTurnArgs(args)).toEqual(['exec', '-m', 'm', '--json', '--', 'fix it']);
  expect(codex.print.buildNextTurnArgs(args)).toEqual(['exec', '-m', 'm', '--json']);
});

test('the print mode stream yields hook events and per-turn usage', () => {
  const first = parsePrintFixture(codex, 'first');
  expect(first.events).toMatchObject([
    { kind: 'session-start' },
    { kind: 'tool-start', call: { command: expect.stringContaining('ls nope') } },
    { kind: 'tool-end', results: [{ isError: true }] },
    { kind: 'tool-start', call: { writes: ['/home/user/project/codex'] } },
    { kind: 'tool-end', results: [{ isError: false }] },
    { kind: 'turn-end', reply: 'done', conversationId: expect.any(String) },
  ]);
  expect(first.usage).toEqual({ inputTokens: 300, cachedTokens: 120, outputTokens: 60, reasoningTokens: 15 });
  expect(parsePrintFixture(codex, 'further', first.usage).usage).toMatchObject({ inputTokens: 100, outputTokens: 20 });
  expect(parsePrintFixture(codex, 'limit').events.at(-1)).toMatchObject({ kind: 'turn-failed', isUsageLimit: true });
});
