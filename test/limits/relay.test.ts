import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { enqueueNotice } from '../../src/core/messaging/enqueue.ts';
import { preparePaths } from '../../src/core/runtime/paths.ts';
import { RuntimeContext } from '../../src/core/runtime/runtime-context.ts';
import {
  decodeToken,
  encodeToken,
  extractCertificates,
  generateRelayKey,
} from '../../src/features/relay/invitation.ts';
import { PacketCipher } from '../../src/features/relay/packet-cipher.ts';
import { PacketWriter, readPacket } from '../../src/features/relay/packets.ts';
import { appendEvent } from '../../src/store/events.ts';
import { joinThread, listMemberships } from '../../src/store/threads.ts';
import { createCertificate } from '../app/api/http/certificate.ts';
import { RelayNetwork, type TestDevice } from '../features/relay/relay-network.ts';
import { waitUntil } from '../support/wait-until.ts';

const fixture = new RelayNetwork();
let laptop: TestDevice;
let server: TestDevice;
let laptopRuntime: RuntimeContext;
let serverRuntime: RuntimeContext;

beforeAll(async () => {
  await fixture.startBroker();
  [laptop, server] = await fixture.connect(['LAPT', 'BOXE']);
  [laptopRuntime, serverRuntime] = [laptop, server].map(
    (device) => new RuntimeContext(preparePaths(device.env, device.project)),
  );
  await server.join('luna');
  await laptop.waitForAgent('luna:BOXE');
});
afterAll(async () => {
  for (const runtime of [laptopRuntime, serverRuntime]) runtime.close();
  await fixture.close();
});

test('the attachments of a message are limited to 64 MiB in total', async () => {
  const sendAttachments = (...sizes: number[]) => {
    const options = sizes.flatMap((size, index) => {
      writeFileSync(join(laptop.project, `${index}.bin`), '');
      truncateSync(join(laptop.project, `${index}.bin`), size);
      return ['--attach', `${index}.bin`];
    });
    return laptop.run(['send', '@luna:BOXE', ...options, '--', 'the dump']);
  };
  expect(await sendAttachments(2 ** 26, 1)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('64 MiB in total'),
  });
  expect(await sendAttachments(2 ** 26)).toMatchObject({ code: 0 });
  await laptop.hcom('relay', 'push', '--timeout', '50');
  expect((await server.readMessages('luna')).map(({ attachments }) => statSync(attachments[0].path).size)).toEqual([
    2 ** 26,
  ]);
});

test('a packet is limited to 120 kB, and one write to 100 packets', () => {
  const cipher = new PacketCipher(generateRelayKey());
  const writePackets = (bytes: number) => new PacketWriter(cipher).write('t', ['x'.repeat(bytes - 4)]);
  const [packet, ...more] = writePackets(120_000);
  expect(more).toEqual([]);
  expect(readPacket(cipher, 't', packet)).toMatchObject({ partCount: 1 });
  expect(readPacket(cipher, 't', Buffer.concat([packet, Buffer.of(0)]))).toBe('oversized');
  expect(writePackets(12_000_000)).toHaveLength(100);
  expect(() => writePackets(12_000_001)).toThrow('exceeds the limit of 12000000 bytes');
});

test('the last 500 events of each type in a burst are replicated, without details if over 8,000 bytes', async () => {
  const buildEventData = (bytes: number, context: string) => {
    const remainingBytes = bytes - JSON.stringify({ context, detail: '' }).length;
    return { context, detail: '語'.repeat(remainingBytes / 3) + 'x'.repeat(remainingBytes % 3) };
  };
  serverRuntime.store.write(() => {
    for (let index = 0; index <= 500; index++) {
      for (const type of ['status', 'life'])
        appendEvent(serverRuntime.store, type, 'busy', buildEventData(index === 500 ? 8001 : 8000, `${index}`));
    }
  });
  const listReplicatedEvents = (type: string) =>
    laptopRuntime.store.all(
      "SELECT data ->> 'context' AS number, length(data ->> 'detail') AS length FROM events WHERE instance = 'busy:BOXE' AND type = ? ORDER BY id",
      type,
    );
  await waitUntil(() => listReplicatedEvents('life').length > 0);
  for (const events of [listReplicatedEvents('status'), listReplicatedEvents('life')]) {
    expect(events).toHaveLength(500);
    expect([events[0], events[499]]).toEqual([
      { number: '1', length: buildEventData(8000, '1').detail.length },
      { number: '500', length: null },
    ]);
  }
});

test('200 threads of an agent are replicated, and joining one more removes no membership', async () => {
  const countMemberships = () => listMemberships(laptopRuntime.store).length;
  const threads = Array.from({ length: 200 }, (_, index) => `a${index}`);
  serverRuntime.store.write(() => threads.map((thread) => joinThread(serverRuntime.store, thread, ['luna'])));
  await waitUntil(() => countMemberships() === 200);
  serverRuntime.store.write(() => joinThread(serverRuntime.store, 'z', ['luna']));
  await waitUntil(() => listMemberships(laptopRuntime.store).some(({ thread }) => thread === 'z'));
  expect(countMemberships()).toBe(201);
});

test('a device runs 32 remote commands concurrently, and returns up to 4 MiB from each', async () => {
  const peer = await fixture.connectRawPeer('ODD1');
  const runRemoteEvents = (id: string, ...args: string[]) =>
    peer.sendRequest({ kind: 'command', id, title: 'events', args });
  const waits = Array.from({ length: 32 }, (_, index) => runRemoteEvents(`${index}`, '--from', 'gate', '--wait', '50'));
  await expect(runRemoteEvents('more')).rejects.toThrow('is running 32 remote commands');
  await server.send('@luna', '--from', 'gate', '--', 'open');
  expect(await Promise.all(waits)).toMatchObject(waits.map(() => ({ exitCode: 0 })));

  serverRuntime.store.write(() =>
    [1, 2, 3, 4, 5].map(() => enqueueNotice(serverRuntime.store, 'luna', 'x'.repeat(1_000_000))),
  );
  const readLastEvents = (count: number) =>
    laptop.run(['events', '--device', 'BOXE', '--type', 'message', '--last', `${count}`]);
  expect((await readLastEvents(4)).stdout.length).toBeGreaterThan(4_000_000);
  expect(await readLastEvents(5)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('over the limit of 4 MiB'),
  });
});

test('a token is limited to 64 KiB decompressed, and --ca to what fits in a token', () => {
  const invitation = { broker: 'mqtts://broker.invalid', key: generateRelayKey() };
  const remainingBytes = 2 ** 16 - JSON.stringify({ ...invitation, ca: '' }).length;
  const roundTripCertificate = (ca: string) => decodeToken(encodeToken({ ...invitation, ca })).ca;
  expect(roundTripCertificate('x'.repeat(remainingBytes))).toHaveLength(remainingBytes);
  expect(() => roundTripCertificate('x'.repeat(remainingBytes + 1))).toThrow('truncated or mistyped');

  const pem = readFileSync(createCertificate(fixture.environment).ca, 'utf8');
  const maxCertificates = Math.floor((60 * 1024) / pem.length);
  expect(roundTripCertificate(extractCertificates(pem.repeat(maxCertificates), 'ca.pem'))).toBe(
    pem.repeat(maxCertificates),
  );
  expect(() => extractCertificates(pem.repeat(maxCertificates + 1), 'ca.pem')).toThrow('too large for a token');
});
