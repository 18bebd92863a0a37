import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import mqtt from 'mqtt';
import { decodeToken } from '../../../src/features/relay/invitation.ts';
import { Link } from '../../../src/features/relay/link.ts';
import type { Peer } from '../../../src/features/relay/peer.ts';
import { findFreePort } from '../../app/api/http/support.ts';
import { TestEnvironment } from '../../support/test-environment.ts';
import { waitUntil } from '../../support/wait-until.ts';

/** A real Mosquitto on a loopback port, without persistence, and the devices that connect to it. */
export class RelayNetwork {
  /** Provides the directory for the broker's files. */
  environment = new TestEnvironment();
  devices: TestDevice[] = [];
  port = 0;
  token = '';
  #broker: ChildProcess | undefined;

  get url() {
    return `mqtt://127.0.0.1:${this.port}`;
  }

  async startBroker(settings = ['allow_anonymous true']) {
    this.port ||= await findFreePort();
    const config = join(this.environment.root, 'mosquitto.conf');
    const lines = [`user ${userInfo().username}`, 'set_tcp_nodelay true', `listener ${this.port} 127.0.0.1`];
    writeFileSync(config, `${[...lines, ...settings].join('\n')}\n`);
    const env = { PATH: `${this.environment.env.PATH}:/usr/sbin:/usr/local/sbin:/opt/homebrew/sbin` };
    let log = '';
    this.#broker = spawn('mosquitto', ['-c', config], { env, stdio: ['ignore', 'ignore', 'pipe'] });
    this.#broker.stderr.on('data', (text) => (log += text));
    await once(this.#broker, 'spawn');
    await waitUntil(() => log.includes(' running'), { describe: () => log });
  }

  async killBroker() {
    if (this.#broker?.kill('SIGKILL')) await once(this.#broker, 'exit');
  }

  createDevice(name: string) {
    const device = new TestDevice(name);
    this.devices.push(device);
    return device;
  }

  /** Joins devices to one relay, and waits until each can reach all the others. */
  async connect(names: string[], url = this.url) {
    const devices = names.map((name) => this.createDevice(name));
    this.token = extractToken(await devices[0].hcom('relay', 'new', '--broker', url, '--as', names[0]));
    for (const device of devices.slice(1)) await device.hcom('relay', 'connect', this.token, '--as', device.name);
    for (const device of devices) await device.waitForReachableDevices(names.length - 1);
    return devices;
  }

  /** Connects a broker client without the relay key, and records every packet. */
  async connectObserver() {
    const client = await mqtt.connectAsync(this.url, { reconnectPeriod: 0, keepalive: 0 });
    const packets: { topic: string; payload: Buffer }[] = [];
    client.on('message', (topic, payload) => packets.push({ topic, payload }));
    await client.subscribeAsync('#');
    this.environment.onClose(() => client.end(true));
    return { client, packets };
  }

  /** Connects a device that has the key and can send arbitrary requests. Returns its `Peer` for BOXE. */
  async connectRawPeer(name: string) {
    const { client } = await this.connectObserver();
    const emptyState = { revision: 0, now: 0, eventId: 0, agents: [], events: [] };
    const noop = () => undefined;
    const link = new Link(
      { key: decodeToken(this.token).key, device: { id: randomBytes(8).toString('hex'), name } },
      {
        ...{ findRejectionReason: noop, onPeer: noop, onStateUpdate: noop, onRejected: noop, onDrop: noop },
        publish: (topic, payload) => client.publish(topic, payload),
        onRequest: () => emptyState,
      },
    );
    client.on('message', (topic, payload) => link.receive(topic, payload));
    link.broadcast(emptyState);
    return (await waitUntil(() => link.findPeer('BOXE'))) as Peer;
  }

  /** Starts a TCP proxy to the broker that can disconnect, throttle, or drop data in either direction. */
  async startProxy() {
    const sockets = new Set<Socket>();
    const state = {
      isDisconnected: false,
      bytesPerSecond: 0,
      shouldDrop: (_chunk: Buffer, _isToBroker: boolean) => false,
    };
    const server = createServer({ noDelay: true }, (clientSocket) => {
      if (state.isDisconnected) return void clientSocket.destroy();
      const brokerSocket = connect({ port: this.port, host: '127.0.0.1', noDelay: true });
      const forward = (from: Socket, to: Socket) => {
        sockets.add(from);
        from.on('data', (chunk) => {
          if (!state.shouldDrop(chunk, to === brokerSocket)) to.write(chunk);
          if (!state.bytesPerSecond) return;
          from.pause();
          setTimeout(() => from.resume(), (1000 * chunk.length) / state.bytesPerSecond);
        });
        from.on('error', () => {}).on('close', () => to.destroy());
      };
      forward(clientSocket, brokerSocket);
      forward(brokerSocket, clientSocket);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const disconnect = () => {
      state.isDisconnected = true;
      for (const socket of sockets) socket.destroy();
    };
    const restore = () => Object.assign(state, { isDisconnected: false, shouldDrop: () => false });
    this.environment.onClose(() => {
      disconnect();
      server.close();
    });
    return { url: `mqtt://127.0.0.1:${(server.address() as AddressInfo).port}`, state, disconnect, restore };
  }

  async close() {
    await this.killBroker();
    await Promise.all([this.environment, ...this.devices].map((environment) => environment.close()));
  }
}

export class TestDevice extends TestEnvironment {
  name: string;

  constructor(name: string) {
    super();
    this.name = name;
  }

  async getRelayStatus() {
    return JSON.parse(await this.hcom('relay', 'status', '--json'));
  }

  waitForReachableDevices(count: number) {
    const probe = async () =>
      (await this.getRelayStatus()).devices.filter(({ reachable }) => reachable).length === count;
    return waitUntil(probe, {
      describe: async () => (await this.hcom('relay')) + (await this.hcom('status', '--logs')),
    });
  }

  waitForAgent(name: string, predicate = (_row) => true) {
    const probe = () => this.findAgent(name).then((row) => row && predicate(row) && row);
    return waitUntil(probe, { describe: () => this.hcom('list', '--json') });
  }

  /** Runs `hcom send`, and returns the message id. */
  async send(...args: string[]): Promise<number> {
    return JSON.parse(await this.hcom('send', '--json', ...args)).id;
  }

  /** Reads an agent's unread messages until it has received `count`. */
  async waitForMessages(name: string, count = 1) {
    const messages = [];
    const describe = async () => JSON.stringify(messages) + (await this.hcom('relay'));
    await waitUntil(async () => messages.push(...(await this.readMessages(name))) >= count, { describe });
    return messages;
  }

  waitForReceipt(id: number, state: string) {
    const listReceipts = async () => JSON.parse(await this.hcom('receipts', String(id), '--json'));
    return waitUntil(async () => (await listReceipts()).find((receipt) => receipt.state === state), {
      describe: () => this.hcom('receipts', String(id)),
    });
  }
}

export function extractToken(output: string) {
  return /^hcom relay connect (\S+)$/m.exec(output)?.[1] as string;
}
