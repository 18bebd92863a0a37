import type { MqttClient } from 'mqtt';
import { createFailedResult } from '../../core/runtime/command-result.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { deleteStaleRelayCalls, finishRelayCall, type RelayCallRow, takeRelayCalls } from '../../store/relay-calls.ts';
import { findDevice } from '../../store/relay-devices.ts';
import { listDevicesWithBacklog } from '../../store/relay-messages.ts';
import { connectToBroker } from './broker.ts';
import type { ConnectionStatus } from './connection-status.ts';
import { Link } from './link.ts';
import type { DeviceIdentity, Membership } from './membership.ts';
import { deleteRelayedFiles } from './outgoing-files.ts';
import type { Peer } from './peer.ts';
import { PeerHandler } from './peer-handler.ts';
import { StatePublisher } from './state-publisher.ts';

const heartbeatIntervalTicks = 15;
/** Coalesces a burst of status changes into one broadcast. */
const publishDebounceMs = 100;
const callTtlMs = 30_000;

/** One connection to the broker, and the tasks that use it. */
export class RelaySession {
  readonly #daemon: Daemon;
  readonly #membership: Membership;
  readonly #connectionStatus: ConnectionStatus;
  readonly #link: Link;
  readonly #statePublisher: StatePublisher;
  readonly #peerHandlers = new WeakMap<Peer, PeerHandler>();
  #client: MqttClient | undefined;
  #publishTimer: NodeJS.Timeout | undefined;
  #tickCount = 0;

  constructor(daemon: Daemon, membership: Membership, connectionStatus: ConnectionStatus) {
    this.#daemon = daemon;
    this.#membership = membership;
    this.#connectionStatus = connectionStatus;
    this.#statePublisher = new StatePublisher(daemon.runtime.store, (update) => this.#link.broadcast(update));
    const peerContext = {
      daemon,
      connectionStatus,
      statePublisher: this.#statePublisher,
      localDeviceName: membership.device.name,
    };
    this.#link = new Link(membership, {
      publish: (topic, payload) => this.#client?.publish(topic, payload, () => {}),
      findRejectionReason: (device) => this.#findRejectionReason(device),
      onPeer: (peer) => this.#peerHandlers.set(peer, new PeerHandler(peer, peerContext)),
      onStateUpdate: (peer, update) => this.#peerHandlers.get(peer)?.handleStateUpdate(update),
      onRequest: (peer, request) => this.#peerHandlers.get(peer)?.handleRequest(request),
      onRejected: (errorMessage) => connectionStatus.update({ problem: errorMessage }),
      onDrop: (reason) => connectionStatus.countDrop(reason),
    });
  }

  /** Resolves when the connection has closed. Throws if it cannot be established. */
  async run(signal: AbortSignal): Promise<void> {
    const client = await connectToBroker(this.#membership, this.#link.will);
    const closed = new Promise<void>((resolve) => client.once('close', resolve));
    let stopTasks = (): void => {};
    // Sends no DISCONNECT packet, so that the broker publishes the will.
    const disconnect = (): void => {
      stopTasks();
      client.removeAllListeners('message').stream.end();
    };
    signal.addEventListener('abort', disconnect);
    try {
      signal.throwIfAborted();
      this.#client = client.on('error', () => client.stream.destroy());
      client.on('message', (topic, payload) => this.#daemon.runInBackground(() => this.#link.receive(topic, payload)));
      await Promise.race([client.subscribeAsync(this.#link.subscriptions), closed]);
      if (client.connected && !signal.aborted) stopTasks = this.#startTasks();
      await closed;
    } finally {
      signal.removeEventListener('abort', disconnect);
      disconnect();
      client.end(true);
    }
  }

  /** Returns the function that stops the tasks. */
  #startTasks(): () => void {
    const { runtime } = this.#daemon;
    deleteStaleRelayCalls(runtime.store, Date.now() - callTtlMs);
    deleteRelayedFiles(runtime);
    const stopListening = runtime.changeNotifier.subscribe(() =>
      this.#daemon.runInBackground(() => this.#handleStoreChange()),
    );
    const ticker = setInterval(() => this.#daemon.runInBackground(() => this.#tick()), 1000);
    this.#connectionStatus.updateAndFlush({ isConnected: true, problem: undefined });
    this.#statePublisher.sendHeartbeat();
    return () => {
      stopListening();
      clearInterval(ticker);
      clearTimeout(this.#publishTimer);
      this.#link.close();
    };
  }

  #tick(): void {
    this.#link.tick();
    if (++this.#tickCount % heartbeatIntervalTicks === 0) this.#statePublisher.sendHeartbeat();
    this.#connectionStatus.flush();
    this.#dispatchQueuedWork();
  }

  #handleStoreChange(): void {
    this.#dispatchQueuedWork();
    this.#publishTimer ??= setTimeout(() => {
      this.#publishTimer = undefined;
      this.#daemon.runInBackground(() => this.#statePublisher.publishChanges());
    }, publishDebounceMs);
  }

  #dispatchQueuedWork(): void {
    const { store } = this.#daemon.runtime;
    for (const name of listDevicesWithBacklog(store)) this.#findPeerHandler(name)?.sendQueuedMessages();
    for (const call of takeRelayCalls(store)) this.#daemon.runInBackground(() => this.#executeCall(call));
  }

  async #executeCall(call: RelayCallRow): Promise<void> {
    const result = await this.#findPeerHandler(call.device)?.call(JSON.parse(call.request));
    finishRelayCall(this.#daemon.runtime.store, call, result ?? createFailedResult(`${call.device} is unreachable.`));
  }

  #findPeerHandler(device: string): PeerHandler | undefined {
    const peer = this.#link.findPeer(device);
    return peer && this.#peerHandlers.get(peer);
  }

  #findRejectionReason({ id, name }: DeviceIdentity): string | undefined {
    const localDevice = this.#membership.device;
    const nameOwner =
      name === localDevice.name
        ? localDevice
        : (this.#link.findPeer(name) ?? findDevice(this.#daemon.runtime.store, name));
    if (!nameOwner || nameOwner.id === id) return undefined;
    return (
      `${localDevice.name} knows another device named ${name}. Join again with --as NAME or, if this one replaces it, ` +
      `run there: hcom relay forget ${name}`
    );
  }
}
