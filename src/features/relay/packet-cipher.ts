import { hkdfSync, randomBytes } from 'node:crypto';
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';

const nonceBytes = 24;
const tagBytes = 16;

export const cipherOverheadBytes: number = nonceBytes + tagBytes;

/**
 * Encrypts one relay's packets. The topic (relay, recipient and sender) is the associated data, so a packet is valid on
 * no other.
 */
export class PacketCipher {
  /** The prefix of every topic. It reveals nothing about the key. */
  readonly topicRoot: string;
  readonly #key: Uint8Array;

  constructor(relayKey: string) {
    const deriveKey = (purpose: string, length: number): Buffer =>
      Buffer.from(hkdfSync('sha256', Buffer.from(relayKey, 'base64url'), '', `hcom relay 1 ${purpose}`, length));
    this.topicRoot = `hcom/${deriveKey('topic', 8).toString('hex')}`;
    this.#key = deriveKey('packets', 32);
  }

  encrypt(topic: string, content: Uint8Array): Buffer {
    const nonce = randomBytes(nonceBytes);
    return Buffer.concat([nonce, xchacha20poly1305(this.#key, nonce, Buffer.from(topic)).encrypt(content)]);
  }

  /** Returns undefined unless `packet` is unmodified and was encrypted with this key for `topic`. */
  decrypt(topic: string, packet: Buffer): Buffer | undefined {
    try {
      const cipher = xchacha20poly1305(this.#key, packet.subarray(0, nonceBytes), Buffer.from(topic));
      return Buffer.from(cipher.decrypt(packet.subarray(nonceBytes)).buffer);
    } catch {
      return undefined;
    }
  }
}
