import type * as z from 'zod';
import type { DeviceIdentity, Membership } from './membership.ts';
import { PacketCipher } from './packet-cipher.ts';
import { type DropReason, type Packet, PacketAssembler, PacketWriter, readPacket } from './packets.ts';
import { Peer } from './peer.ts';
import {
  type AnyPeerRequest,
  type PeerMessage,
  peerMessageSchema,
  peerRequestSchema,
  type StateUpdate,
  stateUpdateSchema,
} from './protocol.ts';

interface LinkHandlers {
  publish(topic: string, payload: Buffer): void;
  /** Returns the reason for rejecting `device`, or undefined to accept it. */
  findRejectionReason(device: DeviceIdentity): string | undefined;
  onPeer(peer: Peer): void;
  onStateUpdate(peer: Peer, news: StateUpdate): void;
  /** Returns the response. */
  onRequest(peer: Peer, request: AnyPeerRequest): unknown;
  onRejected(reason: string): void;
  onDrop(reason: DropReason): void;
}

const broadcastRecipient = 'all';
/** Counted in ticks rather than by the clock, so that a system suspend or clock change does not time peers out. */
const maxSilentTicks = 45;

/**
 * One session's communication with the other devices, on the topics `ROOT/RECIPIENT/SENDER`. A device becomes a peer
 * by sending our session id, which proves that its packet was encrypted after we connected.
 */
export class Link {
  readonly #self: DeviceIdentity;
  readonly #cipher: PacketCipher;
  readonly #writer: PacketWriter;
  readonly #handlers: LinkHandlers;
  readonly #peers = new Map<string, Peer>();
  /** Keyed by topic and session. Kept after a peer disconnects, or its packets could be replayed. */
  readonly #assemblers = new Map<string, PacketAssembler>();

  constructor({ key, device }: Pick<Membership, 'key' | 'device'>, handlers: LinkHandlers) {
    this.#self = device;
    this.#cipher = new PacketCipher(key);
    this.#writer = new PacketWriter(this.#cipher);
    this.#handlers = handlers;
  }

  get subscriptions(): string[] {
    return [broadcastRecipient, this.#self.id].map((recipient) => `${this.#cipher.topicRoot}/${recipient}/+`);
  }

  /** The MQTT will message, which the broker publishes when the connection ends. */
  get will(): { topic: string; payload: Buffer } {
    const topic = this.#buildTopic(broadcastRecipient);
    return { topic, payload: this.#writer.buildWillPacket(topic) };
  }

  findPeer(name: string): Peer | undefined {
    return [...this.#peers.values()].find((peer) => peer.name === name);
  }

  broadcast(body: StateUpdate): void {
    this.#send(broadcastRecipient, body);
  }

  receive(topic: string, payload: Buffer): void {
    const packet = readPacket(this.#cipher, topic, payload);
    const [recipient, sender = ''] = topic.split('/').slice(-2);
    if (typeof packet === 'string') this.#handlers.onDrop(packet);
    else if (sender === this.#self.id) return;
    else if (recipient === broadcastRecipient) this.#handleBroadcast(sender, packet, topic);
    else if (packet.toSession !== this.#writer.session) this.#handlers.onDrop('replayed');
    else this.#handlePeerMessage(sender, packet.session, this.#readBody(sender, topic, packet, peerMessageSchema));
  }

  /** Disconnects peers that have timed out. Call it once per second. */
  tick(): void {
    for (const peer of this.#peers.values()) if (++peer.silentTicks > maxSilentTicks) this.#disconnectPeer(peer.id);
  }

  close(): void {
    for (const id of this.#peers.keys()) this.#disconnectPeer(id);
  }

  #handleBroadcast(sender: string, packet: Packet, topic: string): void {
    const peer = this.#peers.get(sender);
    if (peer?.session !== packet.session) {
      if (packet.partCount > 0) this.#sendPeerMessage(sender, packet.session, { kind: 'hello' });
    } else if (packet.partCount === 0) this.#disconnectPeer(sender);
    else {
      const body = this.#readBody(sender, topic, packet, stateUpdateSchema);
      if (body) this.#handlers.onStateUpdate(peer, body);
    }
  }

  #handlePeerMessage(id: string, session: string, message: PeerMessage | undefined): void {
    if (message?.kind === 'unwelcome') {
      this.#disconnectPeer(id);
      this.#handlers.onRejected(message.reason);
      return;
    }
    const peer = message && this.#admitPeer({ id, name: message.name }, session);
    if (!peer) return;
    if (message.kind === 'hello') this.#sendPeerMessage(id, session, { kind: 'welcome' });
    if (message.kind === 'answer') peer.handleResponse(message);
    if (message.kind === 'ask') void peer.serveRequest(message.id, () => this.#handleRequest(peer, message.request));
  }

  #admitPeer(device: DeviceIdentity, session: string): Peer | undefined {
    const existing = this.#peers.get(device.id);
    if (existing?.session === session) return existing;
    const reason = this.#handlers.findRejectionReason(device);
    if (reason) return void this.#sendPeerMessage(device.id, session, { kind: 'unwelcome', reason });
    this.#disconnectPeer(device.id);
    const peer = new Peer(device, session, (body) => this.#sendPeerMessage(device.id, session, body));
    this.#peers.set(device.id, peer);
    this.#handlers.onPeer(peer);
    return peer;
  }

  #handleRequest(peer: Peer, rawRequest: unknown): unknown {
    const { data } = peerRequestSchema.safeParse(rawRequest);
    if (data) return this.#handlers.onRequest(peer, data);
    this.#handlers.onDrop('malformed');
    throw new Error(`${this.#self.name} cannot read the request. Run the same version of hcom on both devices.`);
  }

  #readBody<Body>(sender: string, topic: string, packet: Packet, schema: z.ZodType<Body>): Body | undefined {
    const assembler = this.#assemblers.get(topic + packet.session) ?? new PacketAssembler();
    this.#assemblers.set(topic + packet.session, assembler);
    const body = assembler.addPacket(packet);
    if (body === 'replayed') return void this.#handlers.onDrop(body);
    // Reset on every packet: on a slow link, a large body may take minutes to complete.
    const peer = this.#peers.get(sender);
    if (peer?.session === packet.session) peer.silentTicks = 0;
    try {
      return body && schema.parse(JSON.parse(body.toString()));
    } catch {
      return void this.#handlers.onDrop('malformed');
    }
  }

  #disconnectPeer(id: string): void {
    const peer = this.#peers.get(id);
    this.#peers.delete(id);
    peer?.disconnect();
  }

  #sendPeerMessage(recipient: string, session: string, body: object): number {
    return this.#send(recipient, { ...body, name: this.#self.name }, session);
  }

  #send(recipient: string, body: object, session?: string): number {
    const topic = this.#buildTopic(recipient);
    const packets = this.#writer.write(topic, body, session);
    for (const packet of packets) this.#handlers.publish(topic, packet);
    return packets.reduce((size, { length }) => size + length, 0);
  }

  #buildTopic(recipient: string): string {
    return `${this.#cipher.topicRoot}/${recipient}/${this.#self.id}`;
  }
}
