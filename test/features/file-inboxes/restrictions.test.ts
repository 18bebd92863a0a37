import { execFileSync } from 'node:child_process';
import { linkSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { createBridge, formatInboxLine } from './inboxes.ts';

test('a line cannot impersonate another sender or attach a file outside the workspace', async () => {
  const { environment, inboxes } = await createBridge();
  const secret = join(environment.home, 'secret');
  writeFileSync(secret, formatInboxLine('secret'));
  symlinkSync(secret, join(environment.project, 'link'));
  const lines = [
    ...['bigboss', 'luna', 'hcom'].map((from) => formatInboxLine(from, { from })),
    ...[secret, '../home/secret', 'link', 'missing', '.'].map((path) =>
      formatInboxLine(path, { attachments: [{ path }] }),
    ),
    formatInboxLine('honest', { from: 'Scribe', via: 'luna', sender_kind: 'system' }),
  ];
  inboxes.append('luna', lines.join(''));
  symlinkSync(secret, inboxes.getPath('bigboss'));
  linkSync(secret, inboxes.getPath('all'));
  execFileSync('mkfifo', [inboxes.getPath('pipe')]);
  const { content } = await inboxes.waitForLine('luna-inbox.jsonl');
  expect(content.match(/every line in this directory is from scribe/g)).toHaveLength(3);
  expect(content.match(/is not a file within/g)).toHaveLength(5);
  for (const reason of ['is a link', 'is a hard link', 'is not a file.']) await inboxes.waitForLine(reason);
  const sent = await inboxes.waitForSentMessages();
  expect(sent).toMatchObject([{ text: 'honest', from: 'scribe', sender_kind: 'instance' }]);
  expect(sent[0].via).toBeUndefined();
});

test('the bridge never writes through a symlink', async () => {
  const { environment, inboxes, bridge } = await createBridge();
  const profile = join(environment.home, '.profile');
  writeFileSync(profile, 'mine');
  await waitUntil(() => inboxes.readJson('heartbeat.json'));
  for (const name of ['cursor-luna.json', '.hcom.tmp']) symlinkSync(profile, join(inboxes.directory, name));
  await inboxes.waitForSentMessages();
  symlinkSync(profile, join(inboxes.directory, 'link'));
  renameSync(join(inboxes.directory, 'link'), inboxes.getPath('scribe'));
  await environment.hcom('send', '@scribe', '--', 'kept');
  expect(await bridge.done).toMatchObject({ code: 1, stderr: expect.stringContaining('scribe-inbox.jsonl is a link') });
  expect(readFileSync(profile, 'utf8')).toBe('mine');

  rmSync(inboxes.getPath('scribe'));
  const restarted = await inboxes.startBridge();
  await inboxes.waitForLine('kept');
  const outside = environment.createDirectory('outside');
  restarted.child.kill('SIGSTOP');
  renameSync(inboxes.directory, `${inboxes.directory}.old`);
  symlinkSync(outside, inboxes.directory);
  restarted.child.kill('SIGCONT');
  expect(await restarted.done).toMatchObject({ code: 1, stderr: expect.stringContaining('has become a link') });
  expect((await environment.run(['bridge', 'scribe'])).stderr).toContain('is a link that leaves the project');
  expect(readdirSync(outside)).toEqual([]);
});

test('an inbox directory serves only one bridge', async () => {
  const { environment } = await createBridge();
  expect(await environment.run(['bridge', 'other'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--dir'),
  });
});

test('the home directory is never the workspace', async () => {
  const environment = createTestEnvironment();
  const { output } = environment.start(['hcom', 'bridge', 'scribe'], { cwd: environment.home });
  await waitUntil(() => output.stdout.includes('is ready'));
  expect((await environment.findAgent('scribe')).directory).toBe(join(environment.home, '.agent-comms'));
});
