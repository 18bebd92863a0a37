// Packets from a broker, and the tokens that users paste.
import assert from 'node:assert/strict';
import { decodeToken, encodeToken, parseBrokerUrl } from '../../../src/features/relay/invitation.ts';
import { PacketCipher } from '../../../src/features/relay/packet-cipher.ts';
import { PacketAssembler, PacketWriter, readPacket } from '../../../src/features/relay/packets.ts';
import { peerMessageSchema, peerRequestSchema, stateUpdateSchema } from '../../../src/features/relay/protocol.ts';
import type { FuzzTarget } from '../target.ts';
import { isExpectedError } from './user-input.ts';

const invitation = { broker: 'mqtt://localhost:1883', key: 'A'.repeat(43) };
const token = encodeToken(invitation);
const cipher = new PacketCipher(invitation.key);
const [packet] = new PacketWriter(cipher).write('topic', { kind: 'hello' });

const origin = { device: 'BOX', id: 1, timestamp: 't' };
const addressing = { from: 'luna', sender_kind: 'instance', scope: 'mentions', recipients: ['nova'], mentions: [] };
const message = { ...origin, ...addressing, text: 'hi', answers: [origin], files: [], wakes: true, isWatched: false };
const status = { status: { value: 'active', context: 'prompt' }, statusAt: 1 };
const snapshot = {
  name: 'luna',
  tool: 'claude',
  intake: 'hooks',
  directory: '/',
  createdAt: 1,
  threads: ['t'],
  ...status,
};

export const relayTargets: FuzzTarget[] = [
  {
    name: 'relay tokens',
    samples: [token, `hcom relay connect '${token}' --password x\n\nthanks`],
    words: ['hcom relay connect ', ' --password', '\n '],
    parse: (text) => assert.equal(decodeToken(text).key, invitation.key),
    isExpectedError,
  },
  { name: 'relay brokers', samples: ['wss://me:p%40ss@host:1/path'], parse: parseBrokerUrl, isExpectedError },
  {
    name: 'relay packets',
    samples: [packet.toString('latin1')],
    parse(text) {
      const bytes = Buffer.from(text, 'latin1');
      assert.equal(typeof readPacket(cipher, 'topic', bytes) === 'object', bytes.equals(packet));
      // A peer with the key can encrypt any content, and the packet must still be accepted at most once.
      const [encrypted, replayGuard] = [
        readPacket(cipher, 'topic', cipher.encrypt('topic', bytes)),
        new PacketAssembler(),
      ];
      if (typeof encrypted === 'object')
        assert.equal([replayGuard.addPacket(encrypted), replayGuard.addPacket(encrypted)][1], 'replayed');
    },
  },
  {
    name: 'relay envelopes',
    samples: [
      { kind: 'ask', name: 'BOX', id: 1, request: { kind: 'off' } },
      // biome-ignore format: the key is a field of the relay protocol
      { kind: 'mail', 'letters': [message], receipts: [] },
      { revision: 1, now: 1, eventId: 1, agents: [snapshot], events: [{ type: 'life', instance: 'luna', data: {} }] },
    ].map((body) => JSON.stringify(body)),
    words: ['{},', '"t",', '\\u001b', '"__proto__":{},'],
    parse(text) {
      const body = JSON.parse(text);
      const [, batch] = [peerMessageSchema, peerRequestSchema, stateUpdateSchema].map(
        (schema) => schema.safeParse(body).data,
      );
      // biome-ignore format: the key is a field of the relay protocol
      const { 'letters': messages = [] } = batch ?? {};
      for (const { text, from } of messages) assert.ok(!(text + from).includes('\x1b'));
    },
    isExpectedError: (error) => error instanceof SyntaxError,
  },
];
