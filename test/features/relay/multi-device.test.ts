import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { parseJsonLines } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { RelayNetwork, type TestDevice } from './relay-network.ts';

const network = new RelayNetwork();
let laptop: TestDevice;
let remoteHost: TestDevice;
let gpuHost: TestDevice;
let observer: Awaited<ReturnType<RelayNetwork['connectObserver']>>;

beforeAll(async () => {
  await network.startBroker();
  observer = await network.connectObserver();
  [laptop, remoteHost, gpuHost] = await network.connect(['LAPT', 'BOXE', 'GPUS']);
  await Promise.all([laptop.join('nova'), remoteHost.join('luna', '--tag', 'api'), gpuHost.join('kira')]);
  await Promise.all([
    laptop.waitForAgent('luna:BOXE'),
    laptop.waitForAgent('kira:GPUS'),
    gpuHost.waitForAgent('luna:BOXE'),
  ]);
});
afterAll(() => network.close());

test('a request reaches another device, its receipts return, and --wait prints the reply', async () => {
  expect(await laptop.hcom('list', '--names')).toContain('api-luna:BOXE\n');
  const pendingReply = laptop.run(['send', '@luna:bo', '--name', 'nova', '--wait', '30', '--', 'is the parser done?']);
  const [request] = await remoteHost.waitForMessages('luna');
  expect(request).toMatchObject({ from: 'nova:LAPT', text: 'is the parser done?', intent: 'request' });
  const [{ id }] = await laptop.listEvents('--from', 'nova');
  await laptop.waitForReceipt(id, 'delivered');
  await remoteHost.send('--name', 'luna', '--reply-to', `${id}:LAPT`, '--', 'it is');
  expect(await pendingReply).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('api-luna:BOXE -> nova:\n> it is'),
  });
  expect(await gpuHost.listEvents('--type', 'message')).toEqual([]);
});

test('the user is bigboss:DEVICE on other devices, and receives replies under that name', async () => {
  const pendingReply = laptop.run(['send', '@luna:BOXE', '--wait', '30', '--', 'status?']);
  expect(await remoteHost.waitForMessages('luna')).toMatchObject([{ from: 'bigboss:LAPT' }]);
  await remoteHost.send('@bigboss:LAPT', '--name', 'luna', '--', 'all green');
  expect((await pendingReply).stdout).toContain('all green');
  expect((await remoteHost.run(['send', '@bigboss:NOPE', '--', 'lost?'])).code).toBe(1);
});

test('an invalid HCOM_TOOL of the sender does not block the message queue', async () => {
  await laptop.run(['send', '@luna:BOXE', '--from', 'ci', '--', 'first'], { env: { HCOM_TOOL: 'a\tb' } });
  await laptop.send('@luna:BOXE', '--', 'second');
  expect(await remoteHost.waitForMessages('luna', 2)).toMatchObject([
    { text: 'first', via: 'unknown:LAPT' },
    { text: 'second' },
  ]);
});

test('a thread has the same members on every device', async () => {
  await laptop.send('@luna:BOXE', '@kira:GPUS', '--name', 'nova', '--thread', 'plan', '--', 'ideas?');
  await Promise.all([remoteHost.waitForMessages('luna'), gpuHost.waitForMessages('kira')]);
  await waitUntil(async () => (await gpuHost.hcom('events', 'sub', 'list')).includes('luna:BOXE'));
  await gpuHost.send('--name', 'kira', '--thread', 'plan', '--', 'cache it');
  const expected = [{ from: 'kira:GPUS', thread: 'plan', text: 'cache it' }];
  expect(await Promise.all([remoteHost.waitForMessages('luna'), laptop.waitForMessages('nova')])).toMatchObject([
    expected,
    expected,
  ]);
});

test("a message expires on the remote device, and the notice uses the sender's message id", async () => {
  const id = await laptop.send('@luna:BOXE', '--name', 'nova', '--ttl', '1.5', '--', 'only for now');
  await laptop.waitForReceipt(id, 'expired');
  expect((await laptop.waitForMessages('nova'))[0].text).toContain(`Your mail #${id} expired`);
});

test('the requester gets one notice when a remote agent reads a request and stops', async () => {
  await gpuHost.join('quit');
  await laptop.waitForAgent('quit:GPUS');
  const id = await laptop.send('@quit:GPUS', '--name', 'nova', '--intent', 'request', '--', 'please look');
  await gpuHost.waitForMessages('quit');
  await gpuHost.hcom('stop', 'quit');
  const text = expect.stringContaining(`without responding to your request #${id}`);
  expect(await laptop.waitForMessages('nova')).toMatchObject([{ from: '[hcom-events]:GPUS', text }]);
  await waitUntil(async () => (await laptop.listEvents('--agent', 'quit:GPUS', '--action', 'stopped')).length);
});

test('events and subscriptions work across devices', async () => {
  await laptop.hcom('events', 'sub', '--name', 'nova', '--action', 'stopped', '--once');
  await gpuHost.join('temp');
  await laptop.waitForAgent('temp:GPUS');
  await gpuHost.hcom('stop', 'temp');
  expect((await laptop.waitForMessages('nova'))[0].text).toContain('temp:GPUS');
  expect(await laptop.findAgent('temp:GPUS')).toBeUndefined();

  await laptop.hcom('events', 'sub', '--name', 'nova', '--device', 'GPUS', '--from', 'ci', '--once');
  await gpuHost.send('@bigboss', '--from', 'ci', '--', 'nightly failed');
  expect(await laptop.waitForMessages('nova')).toMatchObject([{ text: expect.stringContaining('nightly failed') }]);
  const fetched = await laptop.hcom('events', '--remote-fetch', '--device', 'gpus', '--from', 'ci');
  expect(parseJsonLines(fetched)).toMatchObject([{ data: { text: 'nightly failed' } }]);
});

test('an attachment arrives intact under the state directory after its original is deleted', async () => {
  const [path, empty] = [join(laptop.project, 'secret plan $(x).png'), join(laptop.project, 'empty')];
  const content = randomBytes(700_000);
  writeFileSync(path, content);
  writeFileSync(empty, '');
  await laptop.send('@luna:BOXE', '--attach', path, '--attach', empty, '--', 'see the picture');
  rmSync(path);
  const [{ attachments }] = await remoteHost.waitForMessages('luna');
  expect(attachments).toMatchObject([{ mime_type: 'image/png', size: 700_000 }, { size: 0 }]);
  expect(attachments[0].path).toMatch(new RegExp(`^${remoteHost.state}/attachments/incoming/\\w+/secret_plan_x_.png$`));
  expect(readFileSync(attachments[0].path).equals(content)).toBe(true);
});

test('a message of the maximum size is relayed', async () => {
  const input = '"\n'.repeat(2 ** 19);
  await laptop.run(['send', '@luna:BOXE', '--stdin'], { input });
  expect((await remoteHost.waitForMessages('luna'))[0].text === input).toBe(true);
});

test('a remote image request reaches a worker only if it has --accept-all', async () => {
  gpuHost.start(['hcom', 'worker', 'size', '--accept-all', '--', 'wc', '-c', '{files}']);
  gpuHost.start(['hcom', 'worker', 'shy', '--', 'cat']);
  gpuHost.start(['hcom', 'worker', 'echo', '--accept-all', '--', 'cat']);
  await Promise.all([
    laptop.waitForAgent('size:GPUS'),
    laptop.waitForAgent('echo:GPUS'),
    laptop.waitForAgent('shy:GPUS'),
  ]);
  writeFileSync(join(laptop.project, 'cat.png'), randomBytes(12_345));
  expect(await laptop.hcom('send', '@size:GPUS', '--attach', 'cat.png', '--wait', '30', '--', 'how big?')).toContain(
    '12345',
  );
  const viewing = ['--attach', 'cat.png', '--focus', 'the whiskers', '--wait', '30', '--json'];
  const reply = JSON.parse(await laptop.hcom('send', '@echo:GPUS', ...viewing, '--', 'what is it?'));
  expect(reply).toMatchObject({ type: 'multimodal-response', text: expect.stringContaining('the whiskers') });
  expect((await laptop.run(['send', '@shy:GPUS', '--', 'hello'])).stderr).toContain('--accept-all');
});

test('screens and transcripts can be read remotely, but control requires relay allow control', async () => {
  const agent = await launchFakeAgent(remoteHost);
  const remote = `${agent.name}:BOXE`;
  for (const args of [
    ['kill', remote],
    ['stop', remote],
    ['term', 'inject', remote, 'x'],
    ['claude', '--device', 'BOXE'],
  ]) {
    expect(await laptop.run(args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('hcom relay allow control'),
    });
  }
  await remoteHost.hcom('relay', 'allow', 'control');
  await laptop.hcom('term', 'inject', remote, 'typed from afar');
  await waitUntil(async () => (await laptop.hcom('term', remote)).includes('typed from afar'));
  const follower = laptop.start(['hcom', 'term', remote, '--follow']);
  await waitUntil(() => follower.output.stdout.includes('typed from afar'));
  await laptop.hcom('term', 'inject', remote, ' and more');
  await waitUntil(() => follower.output.stdout.includes('afar and more'));
  follower.child.kill();
  const entry = {
    type: 'user',
    timestamp: '2027-01-01T00:00:00Z',
    message: { role: 'user', content: 'fix the lexer' },
  };
  writeFileSync((await agent.getRow()).transcript_path, `${JSON.stringify(entry)}\n`);
  expect(await laptop.hcom('transcript', remote)).toContain('fix the lexer');

  await remoteHost.hcom('config', 'launch_timeout', '0');
  const forked = await laptop.run(['f', remote]);
  expect(forked.stdout, forked.stderr).toMatch(/^Names: \w+:BOXE$/m);
  await laptop.hcom('kill', remote);
  expect(await laptop.findAgent(remote)).toBeUndefined();
  expect((await laptop.run(['r', remote])).stdout).toContain(`Names: ${remote}\n`);
});

test("a remote launch gets that device's env file, and neither the caller's variables nor the key", async () => {
  writeFileSync(join(remoteHost.state, 'env'), 'ANTHROPIC_API_KEY=dummy-of-boxe\n');
  const args = ['claude', '--device=BOXE', '--headless', '--name', 'nova'];
  const { stdout, stderr } = await laptop.run(args, { env: { LAPTOP_SECRET: 'stays-here' } });
  const [, name] = /^Names: (\w+):BOXE$/m.exec(stdout) ?? expect.fail(stdout + stderr);
  expect(await remoteHost.findAgent(name)).toMatchObject({ spawned_by: 'nova:LAPT' });
  expect(await laptop.findAgent(`${name}:BOXE`)).toMatchObject({ spawned_by: 'nova' });
  const file = join(remoteHost.root, 'fake-agents', `${name}.env`);
  await waitUntil(() => existsSync(file));
  expect(readFileSync(file, 'utf8')).toContain('ANTHROPIC_API_KEY=dummy-of-boxe');
  expect(readFileSync(file, 'utf8')).not.toMatch(/stays-here|HCOM_REMOTE|hcom1_/);
});

test('a request to a remote agent is delivered and answered after that agent is renamed', async () => {
  const agent = await launchFakeAgent(remoteHost);
  await laptop.waitForAgent(`${agent.name}:BOXE`);
  const waiting = laptop.run(['send', `@${agent.name}:BOXE`, '--name', 'nova', '--wait', '30', '--', 'question']);
  await waitUntil(async () => (await agent.getRow()).unread_count === 1);
  await agent.run('start', '--as', 'renamed');
  await laptop.waitForAgent('renamed:BOXE');
  expect((await agent.fireAfterTool()).context).toContain('question');
  await agent.run('send', '@nova:LAPT', '--', 'the answer');
  expect(await waiting).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('renamed:BOXE -> nova:\n> the answer'),
  });
});

test('broker traffic contains no message body, name or path in plaintext', () => {
  const traffic = Buffer.concat(observer.packets.flatMap(({ topic, payload }) => [Buffer.from(topic), payload]));
  expect(traffic.length).toBeGreaterThan(2 ** 21);
  const secrets = [
    'is the parser done?',
    'secret plan',
    'typed from afar',
    '"nova"',
    '"luna"',
    '"BOXE"',
    remoteHost.project,
  ];
  expect(secrets.filter((secret) => traffic.includes(secret))).toEqual([]);
  expect(
    observer.packets.filter(({ topic }) => !/^hcom\/[\da-f]{16}\/(all|[\da-f]{16})\/[\da-f]{16}$/.test(topic)),
  ).toEqual([]);
});

test('off --all disables the relay on every device, and no daemon has logged an error', async () => {
  expect((await laptop.run(['relay', '--json', 'off'])).stderr).toContain('is not a relay subcommand');
  expect(await laptop.hcom('relay', 'off', '--all')).toContain('The relay is off on GPUS.');
  for (const device of [laptop, remoteHost, gpuHost]) {
    const { relay, logs } = JSON.parse(await device.hcom('status', '--json'));
    expect(relay).toMatchObject({ configured: true, enabled: false, health: { kind: 'disabled' } });
    expect(logs.last_error).toBeNull();
  }
});
