import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { createTestEnvironment } from '../../support/test-environment.ts';

async function setUpAgents() {
  const environment = createTestEnvironment();
  await environment.getDaemonPid();
  await environment.join('ann');
  await environment.join('bob', '--tag', 'api-v2');
  await environment.join('cy', '--tag', 'api-v2');
  const sendAndGetRecipients = async (...args: string[]) =>
    JSON.parse(await environment.hcom('send', '--json', ...args)).delivered_to;
  return { environment, sendAndGetRecipients };
}

test('each target syntax resolves to the expected recipients', async () => {
  const { environment, sendAndGetRecipients } = await setUpAgents();
  for (const target of ['@bob', '@BOB', '@api-v2-bob'])
    expect(await sendAndGetRecipients(target, '--', 'x')).toEqual(['bob']);
  for (const target of ['@api-v2', '@api-v2-'])
    expect(await sendAndGetRecipients(target, '--', 'x')).toEqual(['bob', 'cy']);
  expect(await sendAndGetRecipients('@bob', '@api-v2', '@ann', '--name', 'cy', '--', 'x')).toEqual(['bob', 'ann']);
  expect(await sendAndGetRecipients('hi @cy, mail a@b.c')).toEqual(['cy']);
  expect(await sendAndGetRecipients('@ann', 'ask @cy')).toEqual(['ann']);
  expect(await sendAndGetRecipients('@ann', '--name', 'ann', '--', 'x')).toEqual([]);
  expect(await environment.hcom('send', '@api-v2', '--', 'x')).toBe('Sent to: ○ api-v2-bob, ○ api-v2-cy\n');
  expect(await environment.hcom('send', '@bigboss', '--name', 'cy', '--quiet', '--', 'for you')).toBe('');
  expect(await environment.hcom('inbox')).toMatch(/api-v2-cy -> bigboss:\n> for you\n$/);
});

test('one unknown target fails the whole send, and the nearest name is suggested', async () => {
  const { environment } = await setUpAgents();
  const result = await environment.run(['send', '@ann', '@bbo', '--', 'x']);
  expect(result).toMatchObject({ code: 1, stdout: '' });
  expect(result.stderr).toMatch(/@bbo\. Did you mean @bob\?\nAvailable: ann, api-v2-bob, api-v2-cy, bigboss/);
  expect(await environment.listEvents('--type', 'message')).toEqual([]);
});

test("the user's message without targets is broadcast; an agent's requires @all or --go", async () => {
  const { environment, sendAndGetRecipients } = await setUpAgents();
  expect(await sendAndGetRecipients('--', '@cy hello')).toEqual(['ann', 'bob', 'cy']);
  expect(await environment.run(['send', '--name', 'ann', '--', 'oops'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('@all'),
  });
  expect(await sendAndGetRecipients('--name', 'ann', '@all', '--', 'x')).toEqual(['bob', 'cy']);
  expect(await sendAndGetRecipients('--name', 'ann', '--go', '--', 'x')).toEqual(['bob', 'cy']);
});

test.each(['start', 'stop'])(
  'a body is delivered unchanged through every input method, after hub %s',
  async (action) => {
    const { environment } = await setUpAgents();
    const body = `  "naïve" 日本語 😀 $(id) \`x\` %s \\n\r\n\tlast\n\n`;
    const large = `${'é'.repeat(100)}\n`.repeat(5000);
    writeFileSync(join(environment.project, 'brief.md'), `\uFEFF${body}`);
    const inputMethods = [
      [['--', body], ''],
      [['--stdin'], body],
      [[], large],
      [['--file', 'brief.md'], ''],
      [['--base64', Buffer.from(body).toString('base64')], ''],
    ];
    for (const [args, input] of inputMethods) {
      await environment.hcom('hub', action);
      expect((await environment.run(['send', '@ann', ...args], { input })).code).toBe(0);
    }
    await environment.start(['bash', '-c', 'hcom send @ann --file <(printf %s "$0")', body]).done;
    await environment.hcom('hub', action);
    expect((await environment.readMessages('ann')).map(({ text }) => text)).toEqual([
      body,
      body,
      large,
      body,
      body,
      body,
    ]);
  },
);

test('an invalid message is rejected with its cause, and nothing is stored', async () => {
  const { environment } = await setUpAgents();
  const cases = [
    [['--', ' \n'], '', 'the message is empty'],
    [[], 'x'.repeat(1024 * 1024 + 1), 'over the limit of 1048576 bytes'],
    [[], 'é'.repeat(5_000_000), 'over the limit'],
    [['--', 'ring\x07'], '', 'control character U+0007 at position 5'],
    [[], Buffer.from([0xff, 0xfe, 0x41]), 'not UTF-8'],
    [['--file', 'gone.md'], '', 'cannot read gone.md: no such file'],
    [['--file', '.'], '', 'is a directory'],
    [['--base64', '!!'], '', 'not base64'],
    [['two', 'words'], '', "unexpected argument 'two words'"],
    [['--stdin', '--', 'x'], '', 'one way only'],
    [['--intent', 'shout', '--', 'x'], '', 'Expected one of: request, inform, ack'],
    [['--thread', 'a b', '--', 'x'], '', '--thread takes'],
    [['--ttl', 'soon', '--', 'x'], '', 'such as 90s'],
    [['--from', '[hcom-events]', '--', 'x'], '', '--from takes'],
    [['--reply-to', '999', '--', 'x'], '', 'no message #999'],
    [['--name', 'nobody', '--', 'x'], '', "no agent here is named 'nobody'"],
  ];
  for (const [args, input, cause] of cases) {
    expect(await environment.run(['send', '@ann', ...args], { input })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(await environment.listEvents('--type', 'message')).toEqual([]);
  expect((await environment.run(['send', '@ann'], { input: 'x'.repeat(1024 * 1024) })).code).toBe(0);
});

test("an agent that sends under another name is shown in via, and cannot read another agent's mailbox", async () => {
  const { environment } = await setUpAgents();
  const [agent, other] = [await launchFakeAgent(environment, { tag: 'w' }), await launchFakeAgent(environment)];
  await agent.run('send', '-b', '@ann', '--', 'one');
  await agent.run('send', '--name', 'bob', '@ann', '--', 'two');
  await agent.run('send', '@ann', '--', 'three', '--name', agent.name);
  const lines = (await environment.hcom('listen', '0', '--name', 'ann')).trimEnd().split(/\n\[.*?\] /);
  const via = `(via w-${agent.name})`;
  expect(lines).toEqual([
    '[3 new messages]',
    `bigboss ${via} -> ann:\n> one`,
    `api-v2-bob ${via} -> ann:\n> two`,
    `w-${agent.name} -> ann:\n> three`,
  ]);
  expect((await agent.run('listen', '0', '--name', other.name)).stderr).toContain('its own conversation');
});

test.each(['CLAUDECODE', 'CODEX_THREAD_ID', 'KIMI_SESSION_ID', 'CURSOR_PROJECT_DIR'])(
  'a caller with %s set is not treated as the user',
  async (marker) => {
    const { environment } = await setUpAgents();
    await environment.getDaemonPid();
    const refusal = await environment.run(['send', '@ann', '--', 'hi'], { env: { [marker]: '1' } });
    expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining('you have not joined') });
  },
);

test('an inherited HCOM_PROCESS_ID alone identifies the caller as neither that agent nor the user', async () => {
  const { environment } = await setUpAgents();
  const { HCOM_PROCESS_ID, HCOM_TOOL } = (await launchFakeAgent(environment)).env;
  const result = await environment.run(['send', '@ann', '--', 'x'], { env: { HCOM_PROCESS_ID, HCOM_TOOL } });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('you have not joined') });
});

test('an attachment is sent as path, type and size; an agent can send only files in its workspace', async () => {
  const { environment } = await setUpAgents();
  const agent = await launchFakeAgent(environment);
  const [image, secret] = [join(environment.project, 'a.png'), join(environment.home, 'secret')];
  writeFileSync(image, 'bytes');
  writeFileSync(secret, 'key');
  symlinkSync(secret, join(environment.project, 'link'));
  mkdirSync(`${environment.project}-sibling`);
  writeFileSync(`${environment.project}-sibling/x`, 'x');
  expect((await agent.run('send', '@ann', '--attach', 'a.png', '--', 'look')).code).toBe(0);
  for (const args of [
    ['--file', secret],
    ['--file', 'link'],
    ['--file', '../project-sibling/x'],
    ['--file', '/proc/self/environ'],
    ['--attach', secret, 'x'],
  ]) {
    expect(await agent.run('send', '@ann', ...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/outside your workspace|cannot read/),
    });
  }
  expect(await environment.readMessages('ann')).toMatchObject([
    { attachments: [{ path: image, mime_type: 'image/png', size: 5 }] },
  ]);
});

test("send prints all of the sender's unread messages", async () => {
  const { environment } = await setUpAgents();
  for (let index = 0; index < 60; index++) await environment.hcom('send', '@ann', '--', `<${index}>`);
  const output = await environment.hcom('send', '@bob', '--name', 'ann', '--', 'x');
  expect(output).toMatch(/^Sent to: ○ api-v2-bob\n\n─+\n\[hcom\]\n/);
  expect(output.match(/<\d+>/g)).toHaveLength(60);
  expect((await environment.findAgent('ann')).unread_count).toBe(0);
});

test('fifty parallel senders on a new database all succeed', async () => {
  const environment = createTestEnvironment();
  const sends = Array.from({ length: 50 }, (_, index) =>
    environment.run(['send', '@bigboss', '--from', 'ci', '--', `n${index}`]),
  );
  expect((await Promise.all(sends)).filter(({ code }) => code !== 0)).toEqual([]);
  expect(new Set((await environment.listEvents('--type', 'message')).map(({ data }) => data.text)).size).toBe(50);
});
