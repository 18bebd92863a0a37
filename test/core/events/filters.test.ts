import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTestEnvironment, parseJsonLines, TestEnvironment } from '../../support/test-environment.ts';
import { createEditEntry, createShellEntry, type LogEntry, writeLog } from './log.ts';

const longCommand = `git push ${'x'.repeat(100)}`;
const createMessageEntry = (from: string, fields: object): LogEntry => [
  'message',
  from,
  { from, text: 'hi', mentions: [], ...fields },
];
const entriesByLabel: Record<string, LogEntry> = {
  old: createShellEntry('luna', 'ls', 86_400_000 * 3),
  push: createShellEntry('luna', longCommand),
  percent: createShellEntry('nova', 'echo 100% "git\\"'),
  idle: ['status', 'luna', { status: 'listening', context: '' }],
  blocked: ['status', 'nova', { status: 'blocked', context: 'approval', detail: 'git push' }],
  stale: createEditEntry('mira', '/p/src/a.py', 100_000),
  first: createEditEntry('luna', '/p/src/a.py', 29_000),
  second: createEditEntry('nova', '/p/src/a.py'),
  own: createEditEntry('luna', '/p/b_c.md', 1000),
  again: createEditEntry('luna', '/p/b_c.md'),
  remote: createEditEntry('kora:BOXE', '/p/b_c.md'),
  ask: createMessageEntry('luna', { intent: 'request', thread: 'api', mentions: ['nova'] }),
  answer: createMessageEntry('nova', { reply_to: '12', reply_to_local: 12, thread: 'api' }),
  stopped: ['life', 'nova', { action: 'stopped', by: 'luna', reason: 'killed' }],
};
const labels = Object.keys(entriesByLabel);
const environment = new TestEnvironment();

beforeAll(() => {
  writeLog(environment, Object.values(entriesByLabel));
  return environment.getDaemonPid().then(() => {});
});
afterAll(() => environment.close());

test.each([
  [['--agent', 'mira', '--agent', '@kora:BOXE'], 'stale remote'],
  [['--type', 'life'], 'stopped'],
  [['--before', new Date(Date.now() - 86_400_000).toISOString()], 'old'],
  [['--after', new Date(Date.now() - 86_400_000).toISOString().slice(0, 10), '--cmd', 'ls'], ''],
  [['--status', 'blocked', '--status', 'listening'], 'idle blocked'],
  [['--idle', 'luna'], 'idle'],
  [['--blocked', 'luna'], ''],
  [['--context', 'tool:B*', '--agent', 'nova'], 'percent'],
  [['--cmd', 'git'], 'push percent'],
  [['--cmd', '^git'], 'push'],
  [['--cmd', '"GIT\\"'], 'percent'],
  [['--cmd', '=ls', '--cmd', '%'], 'old percent'],
  [['--file', 'b_c', '--agent', 'luna'], 'own again'],
  [['--file', 'a_py'], ''],
  [['--file', 'src/*.py'], 'stale first second'],
  [['--collision'], 'first second'],
  [['--collision', '--sql', "instance = 'nova'"], 'second'],
  [['--from', 'nova'], 'answer'],
  [['--mention', 'nova'], 'ask'],
  [['--intent', 'request', '--thread', 'api'], 'ask'],
  [['--reply-to', '12'], 'answer'],
  [['--action', 'stopped'], 'stopped'],
  [['--sql', 'stopped:nova'], 'stopped'],
  [['--sql', "msg_thread = 'api' AND msg_from \\!= 'luna' -- a comment"], 'answer'],
  [['--sql', 'life_by = "luna"'], 'stopped'],
  [['--sql', "EXISTS (SELECT 1 FROM json_each(msg_mentions) WHERE value GLOB 'no*')"], 'ask'],
  [['--sql', "id = (SELECT max(msg_reply_to_local) FROM events_v) OR json_extract(data, '$.by') = 'x'"], 'ask'],
])('%j selects: %s', async (filters, expected) => {
  const events = await environment.listEvents(...filters);
  const selectedLabels = events.filter(({ id }) => id <= labels.length).map(({ id }) => labels[id - 1]);
  expect(selectedLabels.join(' ')).toBe(expected);
});

test.each([[[]], [['--full']], [['--last', '3']], [['--last', '0']]])(
  'the latest events are identical with and without a match-all filter: %j',
  async (options) => {
    const matchAllFilter = ['--after', '2000-01-01'];
    const idleEnvironment = createTestEnvironment();
    writeLog(idleEnvironment, [
      ...Object.values(entriesByLabel),
      ['life', 'a"b\\é', { z: { y: 1, x: '\n' }, action: 'odd' }],
    ]);
    expect(await idleEnvironment.hcom('events', ...options)).toBe(
      await idleEnvironment.hcom('events', ...options, ...matchAllFilter),
    );
  },
);

test('detail is truncated unless the query filters on it', async () => {
  const readDetail = async (...filters: string[]) =>
    parseJsonLines(await environment.hcom('events', ...filters))[0].data.detail;
  expect(await readDetail('--json', '--sql', 'id = 2')).toBe(`${longCommand.slice(0, 60)}...`);
  expect(await readDetail('--cmd', '^git')).toBe(longCommand);
});

test.each([
  [['--from', 'luna', '--idle', 'luna'], '--idle and --from select different types'],
  [['--after', 'yesterday'], 'Expected a time'],
  [['--before', '2027-02-30'], 'Expected a time'],
  [['--type', 'mesage'], 'Expected one of'],
  [['--agent', ''], 'Expected 1 to'],
  [['--action', 'stoped'], 'Expected one of'],
  [['--name', 'nobody'], "no agent here is named 'nobody'"],
])('%j is rejected', async (args, reason) => {
  expect(await environment.run(['events', ...args])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(reason),
  });
});

test.each([
  ['nonsense = 1', 'no such column: nonsense'],
  ['1; DELETE FROM events', 'more than one statement'],
  ['1) OR (1', 'syntax error'],
  ['id = ?', 'parameter'],
  ["EXISTS (SELECT 1 FROM agents WHERE token LIKE 'a%')", 'may read only events_v'],
  ['EXISTS (SELECT 1 FROM agents_v)', 'may read only events_v'],
  ['EXISTS (SELECT 1 FROM pragma_database_list)', 'may read only events_v'],
  ["load_extension('x')", 'not authorized'],
])('the SQL %s exits with code 2', async (sql, reason) => {
  const result = await environment.run(['events', '--sql', sql]);
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(reason) });
});

test('a search finds every match in a large log, in order', async () => {
  const largeEnvironment = createTestEnvironment();
  const entries = Array.from({ length: 30_000 }, (_, index) => createShellEntry('luna', index % 2500 ? 'ls' : 'rare'));
  const ids = writeLog(largeEnvironment, entries);
  await largeEnvironment.getDaemonPid();
  const readEventIds = async (...args: string[]) =>
    parseJsonLines(await largeEnvironment.hcom('events', ...args)).map(({ id }) => id);
  expect(await readEventIds('--cmd', 'rare')).toEqual(ids.filter((_, index) => index % 2500 === 0));
  for (const count of [2000, 2001, 12_000, 50_000])
    expect(await readEventIds('--last', `${count}`)).toEqual(ids.slice(-count));
  const piped = await largeEnvironment.start(['bash', '-c', 'set -o pipefail; hcom events --last 30000 | head -n 1'])
    .done;
  expect(piped).toMatchObject({ code: 0, stderr: '' });
});
