import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findProcess } from '../../../src/lib/process/process-table.ts';
import { launchFakeAgent } from '../../support/fake-agent-cli.ts';
import { getAddressPath, readAddress } from '../../support/shim-client.ts';
import { createTestEnvironment, packageRoot, type TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** Waits for a daemon whose pid is not `previousPid`. Runs no command, since that would start one. */
const waitForNewDaemon = (environment: TestEnvironment, previousPid: number) =>
  waitUntil(
    () =>
      existsSync(getAddressPath(environment)) &&
      readAddress(environment).pid !== previousPid &&
      readAddress(environment).pid,
  );

test.each(['SIGKILL', 'SIGSTOP'])(
  'after %s the daemon is restarted, and a waiting command continues',
  async (signal) => {
    const environment = createTestEnvironment();
    const previousPid = await environment.getDaemonPid();
    await environment.join('ann');
    const pendingSend = environment.run(['send', '@ann', '--wait', '60', '--stdin'], { input: 'asked once\n' });
    await waitUntil(async () => (await environment.findAgent('ann')).unread_count === 1);
    process.kill(previousPid, signal);
    await waitForNewDaemon(environment, previousPid);
    const messages = await environment.readMessages('ann');
    expect(messages).toMatchObject([{ text: 'asked once\n' }]);
    await environment.hcom('send', '--name', 'ann', '--reply-to', `${messages[0].id}`, '--', 'answered');
    expect(await pendingSend).toMatchObject({ code: 0, stdout: expect.stringContaining('answered') });
    expect(await environment.listEvents('--type', 'message')).toHaveLength(2);
    expect(findProcess(previousPid)).toBeUndefined();
  },
);

test('only one daemon serves a state directory, even through a symlink', async () => {
  const environment = createTestEnvironment();
  const pid = await environment.getDaemonPid();
  const second = await environment.start([process.execPath, join(packageRoot, 'dist/hub.js')]).done;
  symlinkSync(environment.state, join(environment.project, 'alias'));
  const status = await environment.run(['status', '--json'], { env: { HCOM_DIR: './alias/' } });
  expect([second.code, readAddress(environment).pid, JSON.parse(status.stdout).hub.pid]).toEqual([0, pid, pid]);
});

test('the daemon inherits no API key, and its state files are accessible only to their owner', async () => {
  const environment = createTestEnvironment();
  await environment.run(['start'], { env: { ANTHROPIC_API_KEY: 'dummy-secret' } });
  const processListing = (
    await environment.start(['ps', 'eww', '-o', 'command=', '-p', `${await environment.getDaemonPid()}`]).done
  ).stdout;
  expect(processListing).toContain('HCOM_DIR=');
  expect(processListing).not.toContain('dummy-secret');
  const files = [
    environment.state,
    ...readdirSync(environment.state, { recursive: true }).map((file) => join(environment.state, file)),
  ];
  expect(files.filter((file) => statSync(file).mode & 0o077)).toEqual([]);
});

test('a client without the secrets gets no output and changes nothing, and the daemon keeps serving', async () => {
  const environment = createTestEnvironment();
  const pid = await environment.getDaemonPid();
  const { port, clientToken, serverToken } = readAddress(environment);
  const sendBytes = (bytes: string | Uint8Array) => text(connect(port, '127.0.0.1').end(bytes)).catch(() => '');
  const request = `${['', '0'.repeat(16), '/', 1, 1, '', '', 3, 'start', '--as', 'eve'].join('\0')}\0`;
  expect(await sendBytes(`hcom2${'0'.repeat(16)}${request}`)).toBe('');
  expect(await sendBytes(`hcom2${clientToken}${request}`)).toMatch(new RegExp(`^${serverToken}\\w{16}$`));
  for (const randomBytes of fc.sample(fc.uint8Array({ maxLength: 300 }), { seed: 3, numRuns: 100 })) {
    expect(await sendBytes(randomBytes)).toBe('');
    await sendBytes(Buffer.concat([Buffer.from(`hcom2${clientToken}`), randomBytes]));
  }
  expect([await environment.listAgents(), await environment.getDaemonPid()]).toEqual([[], pid]);
});

test("a process on a dead daemon's port does not receive the request, and its frames are ignored", async () => {
  const environment = createTestEnvironment();
  await environment.join('ann');
  await environment.getDaemonPid();
  const [addressContents, { port, clientToken }] = [
    readFileSync(getAddressPath(environment)),
    readAddress(environment),
  ];
  await environment.hcom('hub', 'stop');
  let received = '';
  const fakeServer = createServer((socket) => {
    socket.on('data', (bytes) => (received += bytes)).on('error', () => {});
    socket.write(`${'0'.repeat(32)}o000000006forgedx000000000`);
  });
  await once(fakeServer.listen(port, '127.0.0.1'), 'listening');
  environment.onClose(() => fakeServer.close());
  writeFileSync(getAddressPath(environment), addressContents);
  expect(await environment.hcom('send', '@ann', '--', 'private')).toBe('Sent to: ○ ann\n');
  expect(await waitUntil(() => received)).toBe(`hcom2${clientToken}`);
});

test('no daemon starts in a sandbox, and a message sent from one still reaches a listener', async () => {
  const environment = createTestEnvironment();
  const env = { CODEX_SANDBOX_NETWORK_DISABLED: '1' };
  expect((await environment.run(['start', '--as', 'ann'], { env })).code).toBe(0);
  expect(existsSync(join(environment.home, '.hcom/run'))).toBe(false);
  await environment.getDaemonPid();
  const pendingListen = environment.run(['listen', '60', '--name', 'ann']);
  await waitUntil(async () => (await environment.findAgent('ann')).status === 'listening');
  await environment.start(
    [process.execPath, join(packageRoot, 'dist/main.cjs'), 'send', '--from', 'ci', '@ann', '--', 'sandboxed'],
    { env },
  ).done;
  expect((await pendingListen).stdout).toContain('sandboxed');
});

test('the daemon restarts after an upgrade, and a running agent keeps working', async () => {
  const environment = createTestEnvironment();
  const installDirectory = environment.createDirectory('an install');
  for (const part of ['bin', 'dist', 'package.json', 'terminals'])
    cpSync(join(packageRoot, part), join(installDirectory, part), { recursive: true });
  symlinkSync(join(packageRoot, 'node_modules'), join(installDirectory, 'node_modules'));
  const agent = await launchFakeAgent(environment, { hasPrompt: true });
  const first = await environment.getDaemonPid();

  await environment.start([join(installDirectory, 'bin/hcom'), 'status']).done;
  const second = await waitForNewDaemon(environment, first);
  utimesSync(join(installDirectory, 'dist/hub.js'), new Date(), new Date());
  const third = await waitForNewDaemon(environment, second);
  await environment.hcom('send', `@${agent.name}`, '--', 'after the upgrade');
  await agent.waitForMessage('after the upgrade');

  // The installed shim finds another installation after its own is deleted.
  rmSync(installDirectory, { recursive: true });
  process.kill(third, 'SIGKILL');
  await waitForNewDaemon(environment, third);
  expect((await environment.start([join(environment.home, '.hcom/bin/hcom'), 'list', '--names']).done).stdout).toBe(
    `${agent.name}\n`,
  );
});
