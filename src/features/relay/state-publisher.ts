import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { getLastEventId } from '../../store/events.ts';
import { listLocalAgents } from '../../store/relay-devices.ts';
import { listLocalEventsInRange } from '../../store/relay-messages.ts';
import type { Store } from '../../store/store.ts';
import { listMemberships } from '../../store/threads.ts';
import { type AgentSnapshot, maxThreadsPerSnapshot, type StateUpdate, wakeBlockerKey } from './protocol.ts';

/** The most events of each type that a reconnecting device receives. */
const maxEvents = 500;
/** Together with `maxEvents`, keeps an update within the maximum body size of `PacketWriter`. */
const maxEventBytes = 8000;

/** Publishes the local agents and their `status` and `life` events. Messages are sent by `sendMessageBatch`. */
export class StatePublisher {
  readonly #store: Store;
  readonly #broadcast: (update: StateUpdate) => void;
  /** The last published snapshot of each live agent, as JSON. */
  #publishedSnapshots = new Map<string, string>();
  #revision = 0;
  #eventId: number;

  constructor(store: Store, broadcast: (update: StateUpdate) => void) {
    this.#store = store;
    this.#broadcast = broadcast;
    this.#eventId = getLastEventId(store);
    this.#collectChangedSnapshots();
  }

  /** Broadcasts the changes since the last update, if any. */
  publishChanges(): void {
    const publishedEventId = this.#eventId;
    this.#eventId = getLastEventId(this.#store);
    const events = this.#listEventsAfter(publishedEventId);
    const agents = this.#collectChangedSnapshots();
    if (agents.length + events.length === 0) return;
    this.#revision++;
    this.#broadcast(this.#buildUpdate(agents, events));
  }

  /** Broadcasts an empty update. Its `revision` lets a peer detect a missed update. */
  sendHeartbeat(): void {
    this.#broadcast(this.#buildUpdate([], []));
  }

  /** Every live agent, and the events after `afterEventId`. For null (a device's first request), no events. */
  getFullState(afterEventId: number | null): StateUpdate {
    this.publishChanges();
    const agents = [...this.#publishedSnapshots.values()].map((json) => JSON.parse(json) as AgentSnapshot);
    return this.#buildUpdate(agents, afterEventId === null ? [] : this.#listEventsAfter(afterEventId));
  }

  #buildUpdate(agents: AgentSnapshot[], events: StateUpdate['events']): StateUpdate {
    return { revision: this.#revision, now: Date.now(), eventId: this.#eventId, agents, events };
  }

  #collectChangedSnapshots(): AgentSnapshot[] {
    const threads = new Map<string, string[]>();
    for (const { member, thread } of listMemberships(this.#store)) {
      if (!threads.has(member)) threads.set(member, []);
      threads.get(member)?.push(thread);
    }
    const toSnapshot = (agent: Agent): AgentSnapshot => toAgentSnapshot(agent, threads.get(agent.name) ?? []);
    const liveSnapshots = listLocalAgents(this.#store).map(toSnapshot);
    const previous = this.#publishedSnapshots;
    this.#publishedSnapshots = new Map(liveSnapshots.map((snapshot) => [snapshot.name, JSON.stringify(snapshot)]));
    const stoppedSnapshots = [...previous]
      .filter(([name]) => !this.#publishedSnapshots.has(name))
      .map(([name, json]) => {
        const agent = findAgent(this.#store, name);
        return agent ? toSnapshot(agent) : { ...(JSON.parse(json) as AgentSnapshot), stoppedAt: Date.now() };
      });
    return [
      ...liveSnapshots.filter(({ name }) => previous.get(name) !== this.#publishedSnapshots.get(name)),
      ...stoppedSnapshots,
    ];
  }

  #listEventsAfter(id: number): StateUpdate['events'] {
    return (['status', 'life'] as const)
      .flatMap((type) =>
        listLocalEventsInRange(this.#store, type, [id, this.#eventId], maxEvents).map((event) => ({ ...event, type })),
      )
      .sort((a, b) => a.id - b.id)
      .map(({ type, instance, data: { snapshot: _resumeSnapshot, ...data } }) => {
        const { status, context, action, by } = data;
        const isWithinLimit = Buffer.byteLength(JSON.stringify(data)) <= maxEventBytes;
        return { type, instance, data: isWithinLimit ? data : { status, context, action, by } };
      });
  }
}

/** Omits the token, conversation, process and pane, which are meaningful only on this device. */
function toAgentSnapshot(agent: Agent, threads: readonly string[]): AgentSnapshot {
  const { name, tag, tool, directory, spawner, model, isPaused, wakeBlocker } = agent;
  const { createdAt, readyAt, stoppedAt, status, statusAt } = agent;
  return {
    ...{ name, tag, tool, directory, spawner, model, isPaused },
    intake: agent.deliveryMode,
    runsMail: agent.executesMessages,
    acceptsAll: agent.acceptsAllSenders,
    // A recreated database reuses keys.
    id: `${agent.key}.${createdAt}`,
    renamedTo: agent.renamedTo,
    ...{ createdAt, readyAt, stoppedAt, status, statusAt },
    [wakeBlockerKey]: wakeBlocker && { kind: wakeBlocker.kind },
    threads: threads.slice(-maxThreadsPerSnapshot),
  };
}
