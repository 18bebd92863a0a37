import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../../hooks/claude/claude.ts';
import { transcripts } from '../../../hooks/claude/transcripts.ts';
import { writeTestFile } from '../../real/support/real-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { collectItems, getFixturePath, parsePrintFixture } from './recordings.ts';

const env = { CLAUDE_CONFIG_DIR: getFixturePath(claude, 'config') };
const [parentId, forkId] = ['e4e1ca02-65a6-43e7-9c37-ab236106f1cf', '9ae7a059-b41e-46f2-bdb1-e962c5fc8184'];
const formatRecord = (type: string, content: unknown, extraFields = {}) =>
  `${JSON.stringify({ type, message: { role: type, content, ...extraFields } })}\n`;

test('a recorded transcript is parsed into exchanges', async () => {
  const exchanges = await collectItems(transcripts.readExchanges(await transcripts.find(parentId, env), { last: 99 }));
  expect(exchanges.map((exchange) => exchange.user)).toEqual([
    'script0x',
    ...Array(5).fill('<hcom>'),
    'script1x',
    'script2x\n<hcom>MAIL1\n<hcom>MAIL2\ntyped meanwhile\n<hcom>MAIL3',
    'script3x',
    'after',
  ]);
  const file = '/home/user/project/a.txt';
  expect(exchanges[0]).toMatchObject({ position: 1, action: 'ok', files: [file], errors: [], endedOnError: false });
  expect(exchanges[0].timestamp).toMatch(/^2027-01-02T/);
  expect(exchanges[0].edits).toEqual([
    { file, diff: '+one\n+two' },
    { file, diff: ' one\n-two\n+2' },
  ]);
  expect(exchanges[7].tools).toEqual([{ name: 'Bash', isError: true, command: 'sleep 2; false' }]);
  expect(exchanges[8]).toMatchObject({ action: '', errors: [{ tool: 'API' }], endedOnError: true });
});

test('conversations are listed, and found by id or title', async () => {
  expect((await transcripts.list(env)).map((file) => file.conversationId).sort()).toEqual([forkId, parentId]);
  expect(await transcripts.find(parentId.toUpperCase(), env)).toMatchObject({ directory: '/home/user/project' });
  expect(await transcripts.find('my title', env)).toMatchObject({ directory: '/home/user/project' });
  expect(await transcripts.find('other', env)).toBeUndefined();
  expect(await transcripts.list({ HOME: '/nonexistent' })).toEqual([]);
});

test("usage counts each reply once, includes subagents, and excludes a fork's inherited replies", async () => {
  const fork = await transcripts.readUsage(await transcripts.find(forkId, env));
  expect(fork).toEqual({
    inputTokens: 100,
    cachedTokens: 40,
    outputTokens: 20,
    reasoningTokens: 5,
    contextTokens: 120,
  });

  const environment = createTestEnvironment();
  const path = join(environment.root, 'c.jsonl');
  cpSync((await transcripts.find(parentId, env)).path, path);
  const readUsage = () => transcripts.readUsage({ path, conversationId: 'c' });
  expect(await readUsage()).toMatchObject({
    inputTokens: 1600,
    outputTokens: 320,
    costUsd: expect.closeTo(0.011664, 6),
  });
  const blocks = [1, 7].map((output_tokens) =>
    formatRecord('assistant', [], { id: 'm', usage: { input_tokens: 3, output_tokens } }),
  );
  writeTestFile(join(environment.root, 'c/subagents/agent-a.jsonl'), blocks.join(''));
  expect(await readUsage()).toMatchObject({ inputTokens: 1603, outputTokens: 327, contextTokens: 120 });
});

test('exchange positions stay correct when an indexed transcript is partially written, appended to or replaced', async () => {
  const environment = createTestEnvironment();
  const source = {
    path: join(environment.root, 'c.jsonl'),
    conversationId: 'c',
    indexDirectory: join(environment.root, 'index'),
  };
  const readExchanges = async (selection) =>
    (await collectItems(transcripts.readExchanges(source, selection))).map(({ position, user, action }) => [
      position,
      user,
      action,
    ]);
  const padding = `${JSON.stringify({ type: 'unknown', filler: 'é'.repeat(700_000) })}\nnot JSON\n`;
  const formatExchange = (name: string) =>
    formatRecord('user', name) + padding + formatRecord('assistant', [{ type: 'text', text: `re ${name}` }]);

  writeFileSync(source.path, ['a', 'b', 'c'].map(formatExchange).join('') + formatRecord('user', 'd').slice(0, 50));
  expect(await readExchanges({ last: 1 })).toEqual([[3, 'c', 're c']]);
  expect(readdirSync(source.indexDirectory)).toHaveLength(1);
  appendFileSync(source.path, formatRecord('user', 'd').slice(50, -1));
  expect(await readExchanges({ from: 3, to: 9 })).toEqual([
    [3, 'c', 're c'],
    [4, 'd', ''],
  ]);
  expect(await readExchanges({ from: 5, to: 6 })).toEqual([]);
  expect(await readExchanges({ last: 0 })).toEqual([]);
  writeFileSync(source.path, formatExchange('first') + readFileSync(source.path));
  expect(await readExchanges({ from: 1, to: 2 })).toEqual([
    [1, 'first', 're first'],
    [2, 'a', 're a'],
  ]);
});

test('print mode streams JSON, and later turns omit the initial prompt', () => {
  const args = ['-p', 'fix it', '--output-format=json', '--resume', 'id', '--model', 'm'];
  const stream = ['--output-format', 'stream-json', '--verbose'];
  expect([args, ['--model', 'm', '--', '-p']].map(claude.print.isRequested)).toEqual([true, false]);
  expect(claude.print.buildFirstTurnArgs(args)).toEqual([
    '-p',
    '--resume',
    'id',
    '--model',
    'm',
    ...stream,
    '--',
    'fix it',
  ]);
  expect(claude.print.buildNextTurnArgs(args)).toEqual(['-p', '--model', 'm', ...stream]);
});

test('the print mode stream yields hook events and per-turn usage', () => {
  const first = parsePrintFixture(claude, 'first');
  expect(first.events).toMatchObject([
    { kind: 'session-start', conversationId: expect.any(String), permissionMode: 'acceptEdits' },
    { kind: 'tool-start', call: { command: 'ls nope' } },
    { kind: 'tool-end', results: [{ isError: true }] },
    { kind: 'tool-start', call: { writes: ['/home/user/project/claude'] } },
    { kind: 'tool-end', results: [{ isError: false }] },
    { kind: 'turn-end', reply: 'done' },
  ]);
  expect(first.usage).toEqual({
    inputTokens: 300,
    cachedTokens: 120,
    outputTokens: 60,
    reasoningTokens: 15,
    costUsd: 0.001944,
  });
  expect(parsePrintFixture(claude, 'further', first.usage).usage).toMatchObject({
    inputTokens: 100,
    costUsd: expect.closeTo(0.000648, 6),
  });
  expect(parsePrintFixture(claude, 'limit').events.at(-1)).toMatchObject({ kind: 'turn-failed', isUsageLimit: true });
});
