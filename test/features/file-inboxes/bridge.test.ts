import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Store } from '../../../src/store/store.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { sendAndWaitForReply, startInProcessAgent } from '../workers/in-process-agent.ts';
import { createBridge, formatInboxLine } from './inboxes.ts';

test('messages pass in both directions, with types, attachments and replies', async () => {
  const { environment, inboxes } = await createBridge();
  const picture = { path: join(environment.project, 'shot.png'), mime_type: 'image/png', size: 3 };
  writeFileSync(picture.path, 'png');
  const fields = ['--attach', 'shot.png', '--image-type', 'chart', '--depth', 'brief', '--focus', 'the peak'];
  const pendingReply = sendAndWaitForReply(
    environment,
    '@scribe',
    '--name',
    'luna',
    '--ttl',
    '2h',
    ...fields,
    '--',
    'what is\nthis?',
  );
  const request = await inboxes.waitForLine('what is\nthis?');
  expect(request).toMatchObject({ type: 'multimodal-request', from: 'luna', ttl_hours: 2, attachments: [picture] });
  expect(request).toMatchObject({ image_type: 'chart', depth: 'brief', focus: 'the peak' });
  expect(Date.parse(request.timestamp)).toBeLessThanOrEqual(Date.now());
  inboxes.append(
    'luna',
    formatInboxLine('a chart', { type: 'multimodal-response', depth: 'brief', in_reply_to: request.id }),
  );
  expect(await pendingReply).toMatchObject({ code: 0, from: 'scribe', text: 'a chart', type: 'multimodal-response' });

  const attachments = [{ path: 'shot.png', mime_type: 'text/plain', size: 999 }];
  inboxes.append('luna', formatInboxLine('t1', { type: 'task', attachments }));
  const [task] = await waitUntil(async () => {
    const messages = await environment.readMessages('luna');
    return messages.length > 0 && messages;
  });
  expect(task).toMatchObject({ type: 'task', intent: 'request', attachments: [picture] });
  await environment.hcom('send', '--name', 'luna', '--reply-to', String(task.id), '--', 'done');
  expect(await inboxes.waitForLine('done')).toMatchObject({ type: 'notify', in_reply_to: 't1', ttl_hours: null });
  await waitUntil(() => inboxes.readJson('cursor-luna.json')?.lines === 2);
  expect(inboxes.readJson('cursor-luna.json').offset).toBe(readFileSync(inboxes.getPath('luna')).length);
  expect(inboxes.readJson('heartbeat.json')).toMatchObject({
    status: 'running',
    team: [{ inbox: 'luna-inbox.jsonl' }, { inbox: 'bigboss-inbox.jsonl' }],
  });
});

test('an incomplete line is not sent, and a complete one needs no line terminator', async () => {
  const { inboxes } = await createBridge();
  const bytes = Buffer.from(formatInboxLine('né').trim());
  const midCharacterOffset = bytes.indexOf('é') + 1;
  inboxes.append('luna', bytes.subarray(0, midCharacterOffset));
  expect(await inboxes.waitForSentTexts('bigboss')).toEqual([]);
  inboxes.append('luna', bytes.subarray(midCharacterOffset));
  await waitUntil(async () => (await inboxes.waitForSentTexts('bigboss')).length > 0);
  inboxes.append('luna', '\n');
  expect(await inboxes.waitForSentTexts()).toEqual(['né']);
  expect(inboxes.readReceived()).toEqual([]);
});

test('a BOM, CRLF and any key case are accepted; invalid lines are reported once and skipped', async () => {
  const { inboxes, bridge } = await createBridge();
  const invalidLines = {
    'not json\n': 'it is not a JSON object',
    '{"content":"x"}\n': 'id is missing',
    [formatInboxLine('a', { type: 'order' })]: 'type must be one of memory, task',
    [formatInboxLine('b', { content: '\u0007' })]: 'the message holds the control character',
    [formatInboxLine('c', { timestamp: '2020-01-01T00:00:00Z', ttl_hours: 1 })]: 'it has expired',
    [formatInboxLine('d', { timestamp: '01/02/2027', ttl_hours: 1 })]: 'timestamp must be written as in',
    [formatInboxLine('e', { type: 'multimodal-request' })]: 'a multimodal-request needs a file',
  };
  const saved = '\ufeff{"ID":7,"Content":"first","type":" Task ","ttl_hours":"24","in_reply_to":null}\r\n\r\n';
  const content = saved + Object.keys(invalidLines).join('') + formatInboxLine('last');
  inboxes.append('luna', content);
  expect(await inboxes.waitForSentMessages()).toMatchObject([
    { text: 'first', message_type: 'task' },
    { text: 'last' },
  ]);
  const { content: report } = await inboxes.waitForLine('luna-inbox.jsonl');
  for (const [index, reason] of Object.values(invalidLines).entries()) {
    expect(report).toContain(`Line ${index + 3} was skipped: ${reason}`);
  }
  writeFileSync(inboxes.getPath('luna'), `\n${content}${formatInboxLine('x'.repeat(5_000_000))}`);
  expect(await inboxes.waitForSentTexts()).toEqual(['first', 'last']);
  await inboxes.waitForLine('Line 12 was skipped: it is over 4194304 bytes');
  expect(bridge.output.stdout.match(/id is missing/g)).toHaveLength(1);
});

test('truncating, rewriting, replacing and restarting neither lose nor repeat a line', async () => {
  const { environment, inboxes, bridge } = await createBridge();
  const ids = Array.from({ length: 1200 }, (_, index) => `n${index}`);
  inboxes.append('luna', ids.map((id) => formatInboxLine(id)).join(''));
  expect(await inboxes.waitForSentTexts()).toEqual(ids);
  const readNewTexts = async () => (await inboxes.waitForSentTexts()).slice(ids.length);
  writeFileSync(inboxes.getPath('luna'), formatInboxLine('n0', { content: 'an id used again' }));
  expect(await readNewTexts()).toEqual(['an id used again']);
  const rewritten = `${formatInboxLine('before')}{ "content": "n1", "id": "n1" }\n${formatInboxLine('after', { note: 'x'.repeat(500) })}`;
  writeFileSync(join(inboxes.directory, 'replacement'), rewritten);
  renameSync(join(inboxes.directory, 'replacement'), inboxes.getPath('luna'));
  expect(await readNewTexts()).toEqual(['an id used again', 'before', 'after']);

  bridge.child.kill('SIGKILL');
  await bridge.done;
  writeFileSync(join(inboxes.directory, 'cursor-luna.json'), 'corrupt');
  inboxes.append('luna', formatInboxLine('while down'));
  await inboxes.startBridge();
  expect(await readNewTexts()).toEqual(['an id used again', 'before', 'after', 'while down']);

  rmSync(inboxes.directory, { recursive: true, maxRetries: 5 });
  await environment.hcom('send', '@scribe', '--', 'still there?');
  await inboxes.waitForLine('still there?');
  expect(await readNewTexts()).toHaveLength(4);
});

test('a message appended just before a crash is not appended again', async () => {
  const { environment, inboxes, bridge } = await createBridge();
  await environment.hcom('send', '@scribe', '--', 'once');
  await inboxes.waitForLine('once');
  await environment.hcom('kill', 'scribe');
  expect((await bridge.done).code).toBe(0);
  expect(inboxes.readJson('heartbeat.json').status).toBe('stopped');
  const store = new Store(join(environment.state, 'data.db'), () => {});
  expect(store.run("UPDATE deliveries SET state = 'queued' WHERE recipient = 'scribe'").changes).toBe(1);
  store.close();
  await inboxes.startBridge();
  await environment.hcom('send', '@scribe', '--', 'next');
  await inboxes.waitForLine('next');
  expect(inboxes.readReceived().map(({ content }) => content)).toEqual(['once', 'next']);
});

test('lines for an unknown recipient are sent once it joins, and the agent is notified', async () => {
  const { environment, inboxes } = await createBridge();
  inboxes.append('nova', formatInboxLine('early'));
  await inboxes.waitForLine('nova-inbox.jsonl: It waits: no agent or tag matches @nova');
  await environment.join('nova');
  expect(await inboxes.waitForSentTexts('nova')).toEqual(['early']);
  expect(inboxes.readReceived()).toHaveLength(1);
});

test('replies to requests reset the chain depth; other messages reach loop_limit', async () => {
  const { environment, inboxes } = await createBridge();
  await environment.hcom('config', 'loop_limit', '4');
  for (let turn = 0; turn < 3; turn++) {
    const pendingReply = sendAndWaitForReply(environment, '@scribe', '--name', 'luna', '--', `question ${turn}`);
    inboxes.append(
      'luna',
      formatInboxLine(`answer ${turn}`, { in_reply_to: (await inboxes.waitForLine(`question ${turn}`)).id }),
    );
    expect((await pendingReply).text).toBe(`answer ${turn}`);
  }
  for (let turn = 0; turn < 2; turn++) {
    await environment.hcom('send', '@scribe', '--name', 'luna', '--', `thanks ${turn}`);
    await inboxes.waitForLine(`thanks ${turn}`);
    inboxes.append('luna', formatInboxLine(`welcome ${turn}`));
    await inboxes.waitForSentMessages('bigboss');
    await environment.readMessages('luna');
  }
  expect((await environment.findAgent('luna')).description).toContain('paused');
});

test('a line reaches a worker only if it has --accept-all', async () => {
  const { environment, inboxes } = await createBridge();
  await startInProcessAgent(environment, 'worker', 'closed', '--', 'cat');
  await startInProcessAgent(environment, 'worker', 'open', '--accept-all', '--', 'tr', 'a-z', 'A-Z');
  for (const worker of ['closed', 'open']) inboxes.append(worker, formatInboxLine('shout', { type: 'task' }));
  expect(await inboxes.waitForLine('SHOUT')).toMatchObject({ from: 'open', in_reply_to: 'shout' });
  await inboxes.waitForLine('closed may run its mail as commands');
  expect(await environment.listEvents('--from', 'closed')).toEqual([]);
});
