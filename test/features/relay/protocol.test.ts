import { basename } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sanitizeFileName } from '../../../src/features/relay/incoming-files.ts';
import { decodeToken, encodeToken, generateRelayKey, parseBrokerUrl } from '../../../src/features/relay/invitation.ts';
import { Link } from '../../../src/features/relay/link.ts';
import { PacketCipher } from '../../../src/features/relay/packet-cipher.ts';
import { type Packet, PacketAssembler, PacketWriter, readPacket } from '../../../src/features/relay/packets.ts';

const cipher = new PacketCipher(generateRelayKey());
const invitation = { broker: 'mqtts://broker.invalid:8883', key: generateRelayKey() };
const token = encodeToken(invitation);

test('a packet decrypts only if unmodified, on its own topic and with its own relay key', () => {
  const [packet] = new PacketWriter(cipher).write('hcom/r/to/from', { text: 'hello' });
  expect((readPacket(cipher, 'hcom/r/to/from', packet) as Packet).part.toString()).toBe('{"text":"hello"}');
  expect(readPacket(cipher, 'hcom/r/to/other', packet)).toBe('forged');
  expect(readPacket(new PacketCipher(generateRelayKey()), 'hcom/r/to/from', packet)).toBe('forged');
  for (const index of packet.keys()) {
    const changed = Buffer.from(packet.map((byte, byteIndex) => (byteIndex === index ? byte ^ 1 : byte)));
    expect(readPacket(cipher, 'hcom/r/to/from', changed)).toBe('forged');
  }
});

test('for any loss, duplication or reordering of packets, a body arrives complete and at most once', () => {
  const writer = new PacketWriter(cipher);
  const bodies = ['a', 'b', 'c'].map((character, index) => ({ text: character.repeat(1 + index * 130_000) }));
  const packets = bodies
    .flatMap((body) => writer.write('t', body))
    .map((payload) => readPacket(cipher, 't', payload) as Packet);
  const reassemble = (arriving: Packet[]) => {
    const assembler = new PacketAssembler();
    return arriving
      .map((packet) => assembler.addPacket(packet))
      .filter(Buffer.isBuffer)
      .map((body) => bodies.findIndex((candidate) => JSON.stringify(candidate) === body.toString()));
  };
  expect(reassemble(packets)).toEqual([0, 1, 2]);
  fc.assert(
    fc.property(fc.array(fc.nat(packets.length - 1), { maxLength: 20 }), (order) => {
      const indexes = reassemble(order.map((index) => packets[index]));
      expect(indexes).toEqual([0, 1, 2].filter((index) => indexes.includes(index)));
    }),
    { seed: 9 },
  );
});

/** Two connected peers. If `state.queue` is set, packets from BB are queued there instead of delivered. */
function createLinkPair() {
  const noop = () => undefined;
  const state: { queue?: (() => void)[]; answer?: string } = {};
  const handlers = { findRejectionReason: noop, onPeer: noop, onStateUpdate: noop, onRejected: noop, onDrop: noop };
  const links: Link[] = ['AA', 'BB'].map((name, index) => {
    const publish = (topic: string, payload: Buffer) => {
      const deliver = () => links[1 - index].receive(topic, payload);
      if (name === 'BB' && state.queue) state.queue.push(deliver);
      else deliver();
    };
    const device = { id: name, name };
    return new Link({ key: invitation.key, device }, { ...handlers, publish, onRequest: () => state.answer });
  });
  const sendHeartbeat = () => links[1].broadcast({ revision: 0, now: 0, eventId: 0, agents: [], events: [] });
  sendHeartbeat();
  return { links, sendHeartbeat, state };
}

test('a silent peer times out, and reconnects on its next heartbeat', () => {
  const { links, sendHeartbeat } = createLinkPair();
  for (let tick = 0; tick < 45; tick++) links[0].tick();
  expect(links[0].findPeer('BB')).toBeDefined();
  links[0].tick();
  expect(links[0].findPeer('BB')).toBeUndefined();
  sendHeartbeat();
  expect(links[0].findPeer('BB')).toBeDefined();
});

test.each(['request', 'answer'])('a large %s is sent once over a slow link, and no peer times out', async (kind) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { links, state } = createLinkPair();
  const [large, queue] = ['x'.repeat(1_000_000), []];
  const peer = links[0].findPeer('BB');
  Object.assign(state, { queue, answer: kind === 'answer' ? large : 'small' });
  const pendingReply =
    kind === 'answer'
      ? peer.sendRequest({ kind: 'off' })
      : links[1].findPeer('AA').sendRequest({ kind: 'command', id: '1', title: 'term', args: [large] });
  for (let packet = 0; packet < 9; packet++) {
    await vi.advanceTimersByTimeAsync(10_000);
    for (let tick = 0; tick < 10; tick++) links[0].tick();
    queue.shift()();
  }
  expect((await pendingReply) === state.answer).toBe(true);
  expect(queue).toHaveLength(0);
  expect(peer.signal.aborted).toBe(false);
});

test('a lost request is retried', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { links, state } = createLinkPair();
  Object.assign(state, { queue: [], answer: 'here' });
  const pendingReply = links[1].findPeer('AA').sendRequest({ kind: 'off' });
  state.queue = undefined;
  await vi.advanceTimersByTimeAsync(3000);
  expect(await pendingReply).toBe('here');
});

test.each([
  ['in quotes, with a BOM and CRLF', `\uFEFF'${token}'\r\n`],
  ['wrapped over lines', `${token.slice(0, 40)}\r\n${token.slice(40)}\n`],
  ['with the text around it', `Run this:\n\nhcom relay connect ${token}\n\nKeep it secret`],
])('a token is decoded %s', (_, input) => {
  expect(decodeToken(input)).toEqual(invitation);
});

test('a truncated token and a token from the Rust hcom each get a specific error', () => {
  expect(() => decodeToken(token.slice(0, -6))).toThrow('truncated or mistyped');
  expect(() => decodeToken(Buffer.alloc(50, 4).toString('base64url'))).toThrow('Rust hcom');
});

test('credentials are separated from a broker URL', () => {
  expect(parseBrokerUrl('mqtts://me:p%40ss@broker.invalid')).toEqual({
    broker: 'mqtts://broker.invalid',
    username: 'me',
    password: 'p@ss',
  });
  expect(() => parseBrokerUrl('broker.invalid:1883')).toThrow('mqtts://host');
});

test('sanitizeFileName always returns a single, non-hidden file name', () => {
  const pieces = fc.oneof(fc.constantFrom('..', '/', '\\', '\0', '.partial', '-rf'), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 40 }), (parts) => {
      const name = sanitizeFileName(parts.join(''));
      expect(basename(name)).toBe(name);
      expect(name).toMatch(/^[^.\-\s][^\s\0\\]*$/u);
      expect(Buffer.byteLength(name)).toBeLessThan(256);
    }),
    { seed: 9 },
  );
});
