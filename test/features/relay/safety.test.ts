import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { waitUntil } from '../../support/wait-until.ts';
import { RelayNetwork, type TestDevice } from './relay-network.ts';

/** Not imported from the protocol, so that a change of the wire format fails here. */
const messagesWireKey = 'letters';
const network = new RelayNetwork();
let laptop: TestDevice;
let remoteHost: TestDevice;

beforeAll(async () => {
  await network.startBroker();
  [laptop, remoteHost] = await network.connect(['LAPT', 'BOXE']);
  await remoteHost.join('luna');
  await laptop.waitForAgent('luna:BOXE');
});
afterAll(() => network.close());

test('a replayed command does not run again, before or after a restart', async () => {
  await remoteHost.hcom('relay', 'allow', 'control');
  const observer = await network.connectObserver();
  await laptop.hcom('stop', 'luna:BOXE');
  const recorded = [...observer.packets];
  await remoteHost.join('luna');
  for (const prepare of [
    () => {},
    () => remoteHost.hcom('relay', 'daemon', 'restart').then(() => remoteHost.waitForReachableDevices(1)),
  ]) {
    await prepare();
    const before = (await remoteHost.getRelayStatus()).raw.dropped.replayed ?? 0;
    for (const { topic, payload } of recorded) observer.client.publish(topic, payload);
    await waitUntil(async () => (await remoteHost.getRelayStatus()).raw.dropped.replayed > before);
    expect(await remoteHost.listEvents('--action', 'stopped')).toHaveLength(1);
  }
  await remoteHost.hcom('relay', 'deny', 'control');
});

test('forged, truncated and oversized packets are dropped and counted, and the daemon keeps running', async () => {
  const pid = await remoteHost.getDaemonPid();
  await laptop.waitForAgent('luna:BOXE', (row) => row.description !== 'unreachable');
  const observer = await network.connectObserver();
  await laptop.send('@luna:BOXE', '--', 'genuine');
  const { topic, payload } = await waitUntil(() =>
    observer.packets.find(({ topic, payload }) => !topic.includes('/all/') && payload.length > 300),
  );
  const broadcastTopic = topic.replace(/\w+(?=\/\w+$)/, 'all');
  observer.client.publish(broadcastTopic, payload);
  observer.client.publish(broadcastTopic, randomBytes(500));
  observer.client.publish(broadcastTopic, payload.subarray(0, 30));
  observer.client.publish(broadcastTopic, randomBytes(2_000_000));
  observer.client.publish(broadcastTopic, randomBytes(300_000));
  await waitUntil(async () => (await remoteHost.getRelayStatus()).raw.dropped.oversized);
  expect((await remoteHost.getRelayStatus()).raw.dropped).toMatchObject({ forged: 2, truncated: 1, oversized: 1 });
  await laptop.send('@luna:BOXE', '--', 'after');
  expect(await remoteHost.waitForMessages('luna', 2)).toMatchObject([{ text: 'genuine' }, { text: 'after' }]);
  expect(await remoteHost.getDaemonPid()).toBe(pid);
});

test('a device with the key can run only the allowed commands, each once', async () => {
  const peer = await network.connectRawPeer('ODD1');
  const runRemote = (title: string, ...args: string[]) =>
    peer.sendRequest({ kind: 'command', id: randomBytes(8).toString('hex'), title, args });
  await expect(runRemote('relay allow', 'control')).rejects.toThrow('does not run');
  const denial = { exitCode: 1, stdout: '', stderr: expect.stringContaining('relay allow control') };
  expect(await runRemote('events sub', '--idle', 'luna', '-b', '--on-hit=x')).toMatchObject(denial);
  expect(await runRemote('term', '--go', 'inject', 'luna', 'x')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('is not the requested remote command'),
  });
  await expect(peer.sendRequest({ kind: 'nonsense' } as never)).rejects.toThrow('cannot read the request');
  expect(await runRemote('events unsub', 'sub-12345678')).toMatchObject(denial);
  await remoteHost.hcom('relay', 'allow', 'control');
  const repeatedRequest = { kind: 'command', id: 'same', title: 'events sub', args: ['-b', '--idle', 'luna'] } as const;
  for (const _ of [1, 2])
    expect(await peer.sendRequest(repeatedRequest as never)).toMatchObject({
      stdout: expect.stringContaining('created'),
    });
});

test('a received file is stored under the state directory whatever its name, and only if its checksum matches', async () => {
  const peer = await network.connectRawPeer('ODD2');
  const sha256 = createHash('sha256').update('payload').digest('hex');
  const files = [{ name: '../../../../.bashrc', mime_type: 'text/plain', size: 7, sha256 }];
  const message = { id: 1, timestamp: 't', from: 'bigboss', sender_kind: 'external', scope: 'mentions', text: 'hi' };
  const rest = { recipients: ['luna'], mentions: [], answers: [], files, wakes: true, isWatched: false };
  const deliver = async (content: string) => {
    await peer.sendRequest({ kind: 'chunk', id: 1, timestamp: 't', index: 0, offset: 0, base64: btoa(content) });
    await peer.sendRequest({ kind: 'mail', [messagesWireKey]: [{ ...message, ...rest } as never], receipts: [] });
  };
  await expect(deliver('garbled')).rejects.toThrow('checksum');
  await deliver('payload');
  const [{ from, attachments }] = await remoteHost.waitForMessages('luna');
  expect(from).toBe('bigboss:ODD2');
  expect(attachments[0].path).toMatch(new RegExp(`^${remoteHost.state}/attachments/incoming/\\w+/bashrc$`));
  expect(existsSync(join(remoteHost.home, '.bashrc'))).toBe(false);

  // A sender that missed the acknowledgement sends the file again.
  await deliver('payload');
  expect(readdirSync(dirname(attachments[0].path))).toEqual(['bashrc']);
});

test('a second device with the same name is rejected with the reason', async () => {
  const duplicate = network.createDevice('BOXE');
  await duplicate.hcom('relay', 'connect', network.token, '--as', 'boxe');
  await waitUntil(async () => (await duplicate.hcom('relay')).includes('knows another device named BOXE'));
  await duplicate.hcom('relay', 'off');
  await laptop.send('@luna:BOXE', '--', 'for the first');
  expect(await remoteHost.waitForMessages('luna')).toMatchObject([{ text: 'for the first' }]);
});
