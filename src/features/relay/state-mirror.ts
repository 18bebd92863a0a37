import { renameAgent, saveRemoteAgent } from '../../core/agents/transitions.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { appendEvent, type EventData } from '../../store/events.ts';
import { findDevice, listDeviceAgents, listDevices, saveDevice } from '../../store/relay-devices.ts';
import type { Store } from '../../store/store.ts';
import { joinThread, leaveThread } from '../../store/threads.ts';
import { markRemoteAgentStopped } from './devices.ts';
import { forgetDevice } from './forget.ts';
import { translateName } from './names.ts';
import type { Peer } from './peer.ts';
import {
  type AgentSnapshot,
  maxThreadsPerSnapshot,
  type StateUpdate,
  stateUpdateSchema,
  wakeBlockerKey,
} from './protocol.ts';

/** Maintains a local copy of one peer's agents, and of their `status` and `life` events. */
export class StateMirror {
  readonly #store: Store;
  readonly #peer: Peer;
  readonly #localDeviceName: string;
  #revision = -1;
  #latestRevision = 0;
  #pendingFetch: Promise<void> | undefined;

  constructor(store: Store, peer: Peer, localDeviceName: string) {
    this.#store = store;
    this.#peer = peer;
    this.#localDeviceName = localDeviceName;
  }

  get isReady(): boolean {
    return this.#revision >= 0;
  }

  async handleUpdate(update: StateUpdate): Promise<void> {
    this.#latestRevision = Math.max(this.#latestRevision, update.revision);
    if (this.#pendingFetch || update.revision <= this.#revision) return;
    const isHeartbeat = update.agents.length + update.events.length === 0;
    if (this.isReady && update.revision === this.#revision + 1 && !isHeartbeat) this.#applyUpdate(update);
    else await this.refresh();
  }

  /** Resolves once the copy is at least as recent as the peer's state at the time of the call. */
  async refresh(): Promise<void> {
    await this.#pendingFetch;
    this.#pendingFetch ??= this.#fetchState().finally(() => {
      this.#pendingFetch = undefined;
    });
    await this.#pendingFetch;
  }

  async #fetchState(): Promise<void> {
    do {
      const afterEventId = findDevice(this.#store, this.#peer.name)?.eventId ?? null;
      const state = stateUpdateSchema.parse(await this.#peer.sendRequest({ kind: 'state', afterEventId }));
      this.#peer.signal.throwIfAborted();
      this.#applyUpdate(state, { isFullState: true });
    } while (this.#revision < this.#latestRevision);
  }

  #applyUpdate({ revision, now, eventId, agents, events }: StateUpdate, { isFullState = false } = {}): void {
    const store = this.#store;
    const { id, name } = this.#peer;
    store.write(() => {
      const existing = findDevice(store, name);
      saveDevice(store, {
        name,
        id,
        isReachable: 1,
        changedAt: existing?.isReachable ? existing.changedAt : Date.now(),
        eventId,
      });
      this.#applyRenames(agents);
      if (isFullState) this.#removeUnlistedAgents(agents);
      for (const snapshot of agents) this.#applySnapshot(snapshot, Date.now() - now);
      for (const { type, instance, data } of events) {
        appendEvent(store, type, `${instance}:${name}`, this.#translateEventData(data));
      }
    });
    this.#revision = revision;
  }

  /** Renames the copy of each agent that has a new name on its device, so that its open requests and threads follow. */
  #applyRenames(snapshots: readonly AgentSnapshot[]): void {
    let copies: Agent[] | undefined;
    for (const { id, name } of snapshots) {
      const localName = `${name}:${this.#peer.name}`;
      if (id === undefined || findAgent(this.#store, localName)?.device?.agentId === id) continue;
      copies ??= listDeviceAgents(this.#store, this.#peer.name);
      const copy = copies.find(({ device }) => device?.agentId === id);
      if (copy) renameAgent(this.#store, copy, localName);
    }
  }

  #removeUnlistedAgents(snapshots: readonly AgentSnapshot[]): void {
    const { id, name } = this.#peer;
    const listed = new Set(snapshots.map((snapshot) => `${snapshot.name}:${name}`));
    for (const agent of listDeviceAgents(this.#store, name))
      if (!listed.has(agent.name)) markRemoteAgentStopped(this.#store, agent);
    const renamedDevices = listDevices(this.#store).filter((device) => device.id === id && device.name !== name);
    for (const renamed of renamedDevices) forgetDevice(this.#store, renamed.name);
  }

  #applySnapshot(
    { id: agentId, threads, intake, runsMail, acceptsAll, ...snapshot }: AgentSnapshot,
    clockSkewMs: number,
  ): void {
    const name = `${snapshot.name}:${this.#peer.name}`;
    // Remove only memberships listed in the previous snapshot (`device.threads`): one added locally is in no snapshot
    // yet.
    const previousThreads = findAgent(this.#store, name)?.device?.threads ?? [];
    const isCompleteList = threads.length < maxThreadsPerSnapshot;
    for (const thread of previousThreads) {
      if (isCompleteList && !threads.includes(thread)) leaveThread(this.#store, { thread, member: name });
    }
    for (const thread of threads) joinThread(this.#store, thread, [name]);
    saveRemoteAgent(this.#store, {
      ...snapshot,
      name,
      deliveryMode: 'pull',
      device: { id: this.#peer.id, isReachable: true, agentId, deliveryMode: intake, threads },
      executesMessages: runsMail,
      acceptsAllSenders: acceptsAll,
      wakeBlocker: snapshot[wakeBlockerKey],
      renamedTo: snapshot.renamedTo && `${snapshot.renamedTo}:${this.#peer.name}`,
      spawner: snapshot.spawner && this.#toLocalName(snapshot.spawner),
      createdAt: snapshot.createdAt + clockSkewMs,
      statusAt: snapshot.statusAt + clockSkewMs,
      readyAt: snapshot.readyAt && snapshot.readyAt + clockSkewMs,
      stoppedAt: snapshot.stoppedAt && snapshot.stoppedAt + clockSkewMs,
    });
  }

  #translateEventData(data: EventData): EventData {
    const { by, instances } = data;
    return {
      ...data,
      by: typeof by === 'string' ? this.#toLocalName(by) : undefined,
      instances: Array.isArray(instances) ? instances.map((name) => this.#toLocalName(String(name))) : undefined,
    };
  }

  #toLocalName(name: string): string {
    return translateName(name, this.#peer.name, this.#localDeviceName);
  }
}
