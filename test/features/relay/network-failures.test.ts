import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decodeToken, encodeToken } from '../../../src/features/relay/invitation.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { extractToken, RelayNetwork, type TestDevice } from './relay-network.ts';

const network = new RelayNetwork();
let laptop: TestDevice;
let remoteHost: TestDevice;
/** The proxy between BOXE and the broker. */
let proxy: Awaited<ReturnType<RelayNetwork['startProxy']>>;

beforeAll(async () => {
  await network.startBroker();
  proxy = await network.startProxy();
  [laptop] = await network.connect(['LAPT']);
  remoteHost = network.createDevice('BOXE');
  await remoteHost.hcom(
    'relay',
    'connect',
    encodeToken({ ...decodeToken(network.token), broker: proxy.url }),
    '--as',
    'BOXE',
  );
  await Promise.all([laptop.join('nova'), remoteHost.join('luna')]);
  await Promise.all([laptop.waitForAgent('luna:BOXE'), remoteHost.waitForAgent('nova:LAPT')]);
});
afterAll(() => network.close());

async function sendAll(texts: string[]) {
  for (const text of texts) await laptop.send('@luna:BOXE', '--', text);
}

async function expectOnceInOrder(texts: string[]) {
  await laptop.hcom('relay', 'push', '--timeout', '40');
  expect((await remoteHost.readMessages('luna')).map(({ text }) => text)).toEqual(texts);
}

const createNumberedTexts = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${prefix} ${index}`);

test('in a partition agents are unreachable, commands fail and messages are held; state syncs afterwards', async () => {
  proxy.disconnect();
  await laptop.waitForAgent('luna:BOXE', (row) => row.description === 'unreachable');
  const id = await laptop.send('@luna:BOXE', '--', 'first');
  expect(await laptop.waitForReceipt(id, 'held')).toMatchObject({ reason: 'unreachable' });
  await sendAll(createNumberedTexts('cut', 5));
  await remoteHost.join('late');
  expect((await laptop.run(['kill', 'luna:BOXE'])).stderr).toContain('BOXE is unreachable, so nothing was run');
  proxy.restore();
  await expectOnceInOrder(['first', ...createNumberedTexts('cut', 5)]);
  expect(await laptop.listEvents('--agent', 'late:BOXE', '--action', 'created')).toHaveLength(1);
});

test('a message whose acknowledgement is lost is not stored twice', async () => {
  proxy.state.shouldDrop = (_, isToBroker) => isToBroker;
  await sendAll(['unconfirmed']);
  await waitUntil(async () => (await remoteHost.listEvents('--type', 'message')).at(-1).data.text === 'unconfirmed');
  await sendAll(['behind it']);
  proxy.disconnect();
  proxy.restore();
  await expectOnceInOrder(['unconfirmed', 'behind it']);
});

test('an interrupted file transfer resumes', async () => {
  const content = randomBytes(1_500_000);
  writeFileSync(join(laptop.project, 'big.bin'), content);
  let transferredBytes = 0;
  proxy.state.shouldDrop = (chunk) => {
    transferredBytes += chunk.length;
    return transferredBytes > 900_000;
  };
  await laptop.send('@luna:BOXE', '--attach', 'big.bin', '--', 'the dump');
  await waitUntil(() => transferredBytes > 900_000);
  proxy.disconnect();
  proxy.restore();
  const [{ attachments }] = await remoteHost.waitForMessages('luna');
  expect(readFileSync(attachments[0].path).equals(content)).toBe(true);
});

test('no message is lost when a broker without persistence is killed and restarted', async () => {
  const texts = createNumberedTexts('broker', 30);
  await sendAll(texts.slice(0, 10));
  await Promise.all([sendAll(texts.slice(10, 20)), network.killBroker()]);
  await Promise.all([sendAll(texts.slice(20)), network.startBroker()]);
  await expectOnceInOrder(texts);
});

test('no message is lost when a daemon is suspended or killed', async () => {
  const texts = createNumberedTexts('hub', 10);
  const [sender, receiver] = await Promise.all([laptop.getDaemonPid(), remoteHost.getDaemonPid()]);
  process.kill(receiver, 'SIGSTOP');
  await sendAll(texts.slice(0, 5)).finally(() => process.kill(receiver, 'SIGCONT'));
  process.kill(receiver, 'SIGKILL');
  await sendAll(texts.slice(5));
  process.kill(sender, 'SIGKILL');
  await expectOnceInOrder(texts);
});

test('a clock skew of hours affects neither timestamps nor TTLs', async () => {
  const clock = join(remoteHost.root, 'clock.cjs');
  writeFileSync(clock, 'const now = Date.now; Date.now = () => now() + 7 * 3600_000;');
  await remoteHost.getDaemonPid();
  await remoteHost.hcom('hub', 'stop');
  const daemon = remoteHost.start([process.execPath, '-r', clock, join(import.meta.dirname, '../../../dist/hub.js')]);
  await laptop.waitForReachableDevices(1);
  expect(await remoteHost.getDaemonPid()).toBe(daemon.child.pid);
  await remoteHost.join('ahead');
  const row = await laptop.waitForAgent('ahead:BOXE');
  expect(Math.abs(row.created_at - Date.now() / 1000)).toBeLessThan(600);
  await laptop.send('@luna:BOXE', '--ttl', '10m', '--', 'still in time');
  await expectOnceInOrder(['still in time']);
});

test('a new key excludes devices with the old one, resets control, and keeps queued messages', async () => {
  await laptop.hcom('relay', 'allow', 'control');
  const token = extractToken(await laptop.hcom('relay', 'new', '--broker', network.url));
  await remoteHost.waitForReachableDevices(0);
  expect(await laptop.getRelayStatus()).toMatchObject({ device: 'LAPT', allows_control: false });
  await sendAll(['under the new key']);
  await remoteHost.hcom('relay', 'connect', token);
  await expectOnceInOrder(['under the new key']);
});

test('forgetting a device stops its agents and expires its queued messages', async () => {
  await remoteHost.hcom('relay', 'off');
  await laptop.waitForReachableDevices(0);
  const id = await laptop.send('@luna:BOXE', '--', 'anybody there?');
  expect(await laptop.hcom('relay', 'forget', 'BOXE')).toBe('Forgot BOXE. It never got 1 message.\n');
  await laptop.waitForReceipt(id, 'expired');
  expect(await laptop.findAgent('luna:BOXE')).toBeUndefined();
});
