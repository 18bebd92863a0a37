import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findCli } from '../../../hooks/index.ts';
import { createTestEnvironment, parseJsonLines } from '../../support/test-environment.ts';
import { collectItems, getFixturePath } from '../claude/recordings.ts';
import { writeScaledTranscript } from '../scaled-transcript.ts';

const names = ['gemini', 'opencode', 'kilo', 'copilot', 'pi', 'codebuddy'];
const parsePayload = (name: string, payload: object) => findCli(name).hooks.parse({ session_id: 'id', ...payload }, {});

test.each(names)('%s rejects a malformed payload', (name) => {
  for (const payload of [null, [], 'text', {}])
    expect(() => findCli(name).hooks.parse(payload, {})).toThrow('expected');
});

test.each(['gemini', 'copilot', 'codebuddy'])('%s ignores an unknown event', (name) => {
  expect(parsePayload(name, { hook_event_name: 'constructor' })).toBeUndefined();
});

test.each([
  ['429 You exceeded your current quota.', true],
  ['400 Invalid request', false],
])('the error %j has isUsageLimit %s', (message, isUsageLimit) => {
  const failed = { kind: 'turn-failed', error: message, isUsageLimit, contextLimit: 0 };
  const stop = { hook_event_name: 'Stop', stop_reason: 'failed', last_assistant_message: message };
  const error = { hook_event_name: 'ErrorOccurred', error_context: 'model_call', error: { message } };
  expect([parsePayload('codebuddy', stop), parsePayload('copilot', error)]).toMatchObject([failed, failed]);
});

test.each(names)("%s's recorded hooks parse to a prompt, an edit and a command", (name) => {
  const payloads = parseJsonLines(readFileSync(getFixturePath(findCli(name), 'hooks.jsonl'), 'utf8'));
  const events = payloads.map((payload) => findCli(name).hooks.parse(payload, {}));
  expect(events.map((event) => event?.kind)).toEqual(expect.arrayContaining(['session-start', 'prompt', 'tool-end']));
  expect(events.filter((event) => event?.kind === 'tool-start').slice(0, 2)).toMatchObject([
    { call: { writes: ['/home/user/project/claimed.txt'] } },
    { call: { command: 'hcom send old', writes: [] } },
  ]);
});

test.each(names)("%s's recorded transcript contains its messages, replies, commands and edits", async (name) => {
  const transcripts = await findCli(name).loadTranscripts();
  const source = writeScaledTranscript(createTestEnvironment(), name, 0);
  const exchanges = await collectItems(transcripts.readExchanges(source, { from: 1, to: 99 }));
  expect(exchanges.find(({ action }) => action === 'looked')).toMatchObject({
    user: expect.stringMatching(/^look around.*news in between/s),
    tools: [{ command: 'hcom list', isError: false }],
  });
  expect(exchanges.at(-1)).toMatchObject({ edits: [{ file: '/home/user/project/notes.txt', diff: '+noted' }] });
  expect(await collectItems(transcripts.readExchanges(source, { last: 2 }))).toEqual(exchanges.slice(-2));
  expect(await collectItems(transcripts.readExchanges(source, { from: 2, to: 3 }))).toEqual(exchanges.slice(1, 3));
  expect((await transcripts.readUsage(source)).outputTokens).toBeGreaterThan(0);
});
