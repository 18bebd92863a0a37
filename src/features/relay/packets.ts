import { randomBytes } from 'node:crypto';
import { cipherOverheadBytes, type PacketCipher } from './packet-cipher.ts';

// Plaintext layout: sender's session id, recipient's session id, sequence number, part index, part count, then one
// part of the body. Session ids and sequence numbers prevent replay without relying on clocks.

export type DropReason = 'oversized' | 'truncated' | 'forged' | 'replayed' | 'malformed';

export interface Packet {
  readonly session: string;
  readonly toSession: string;
  readonly sequenceNumber: number;
  readonly index: number;
  /** 0 in the will packet, which the broker publishes when a session ends. */
  readonly partCount: number;
  readonly part: Buffer;
}

const sessionBytes = 12;
const offsets = { toSession: 12, sequenceNumber: 24, index: 30, partCount: 31, part: 32 } as const;
/** Small enough for brokers that limit packets to 128 kB. */
const maxPartBytes = 120_000;
const maxParts = 100;
const maxPacketBytes = cipherOverheadBytes + offsets.part + maxPartBytes;

/** Writes the packets of one session, which lasts as long as one connection to the broker. */
export class PacketWriter {
  readonly session: string = randomBytes(sessionBytes).toString('hex');
  readonly #cipher: PacketCipher;
  #sequenceNumber = 0;

  constructor(cipher: PacketCipher) {
    this.#cipher = cipher;
  }

  write(topic: string, body: object, toSession = ''): Buffer[] {
    const bytes = Buffer.from(JSON.stringify(body));
    const partCount = Math.ceil(bytes.length / maxPartBytes);
    if (partCount > maxParts)
      throw new Error(`a body of ${bytes.length} bytes exceeds the limit of ${maxParts * maxPartBytes} bytes`);
    return Array.from({ length: partCount }, (_, index) => {
      const part = bytes.subarray(index * maxPartBytes, (index + 1) * maxPartBytes);
      return this.#encodePacket(topic, { toSession, sequenceNumber: ++this.#sequenceNumber, index, partCount, part });
    });
  }

  buildWillPacket(topic: string): Buffer {
    return this.#encodePacket(topic, {
      toSession: '',
      sequenceNumber: 0,
      index: 0,
      partCount: 0,
      part: Buffer.alloc(0),
    });
  }

  #encodePacket(topic: string, { toSession, sequenceNumber, index, partCount, part }: Omit<Packet, 'session'>): Buffer {
    const header = Buffer.alloc(offsets.part);
    header.write(this.session + toSession, 'hex');
    header.writeUIntBE(sequenceNumber, offsets.sequenceNumber, 6);
    header.writeUInt8(index, offsets.index);
    header.writeUInt8(partCount, offsets.partCount);
    return this.#cipher.encrypt(topic, Buffer.concat([header, part]));
  }
}

export function readPacket(cipher: PacketCipher, topic: string, payload: Buffer): Packet | DropReason {
  if (payload.length > maxPacketBytes) return 'oversized';
  if (payload.length < cipherOverheadBytes + offsets.part) return 'truncated';
  const content = cipher.decrypt(topic, payload);
  if (!content) return 'forged';
  const packet = {
    session: content.toString('hex', 0, offsets.toSession),
    toSession: content.toString('hex', offsets.toSession, offsets.sequenceNumber),
    sequenceNumber: content.readUIntBE(offsets.sequenceNumber, 6),
    index: content.readUInt8(offsets.index),
    partCount: content.readUInt8(offsets.partCount),
    part: content.subarray(offsets.part),
  };
  return packet.partCount > maxParts ? 'malformed' : packet;
}

/** Reassembles bodies from the packets of one session on one topic, which the broker delivers in order. */
export class PacketAssembler {
  #sequenceNumber = 0;
  #parts: Buffer[] = [];

  /** Returns the body that this packet completes, if any. A body with a missing part is discarded. */
  addPacket({ sequenceNumber, index, partCount, part }: Packet): Buffer | 'replayed' | undefined {
    if (sequenceNumber <= this.#sequenceNumber) return 'replayed';
    const isNext = sequenceNumber === this.#sequenceNumber + 1 && index === this.#parts.length;
    this.#sequenceNumber = sequenceNumber;
    if (!isNext) this.#parts = [];
    if (index === this.#parts.length) this.#parts.push(part);
    return this.#parts.length >= partCount ? Buffer.concat(this.#parts.splice(0)) : undefined;
  }
}
