import { getCurrentProcess, isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgentByKey, findLiveRun, findRun } from '../../store/agents.ts';
import { findFirstUnreadId, iterateUnreadMessages, listDeliveries } from '../../store/deliveries.ts';
import { completeLease, createLease, releaseLease } from '../../store/delivery-transitions.ts';
import { type Lease, listLeases } from '../../store/leases.ts';
import type { Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { updateChainDepth } from './loop-breaker.ts';

/** Messages and their formatted text. */
export interface MessageBatch {
  readonly messages: readonly Message[];
  readonly text: string;
}

export interface MailboxReader {
  /** Selects messages from the start of `unread`, which is oldest first. It must not write to the store. */
  pack(unread: Iterable<Message>): MessageBatch;
  /** Resolves once the consumer has the messages. If it throws, they stay unread. */
  accept(batch: MessageBatch): Promise<void>;
  /** True if the consumer may not be reading. The messages are then passed to `accept` but stay unread. */
  isUnattended?(): boolean;
}

/** How long a reader whose consumer has stalled can block other readers of a mailbox. */
export const leaseTimeoutMs = 30_000;

/** The ids of the leases that this process is serving. Any other with its pid was left by a write that failed. */
const openLeaseIds = new WeakMap<Store, Set<number>>();

/**
 * Gives `reader` the oldest unread messages of a live run, under a lease. While one lease is active no other reader
 * gets any, which keeps messages in order. Returns what was delivered, if anything was.
 */
export async function deliverMessages(
  store: Store,
  agent: Agent,
  reader: MailboxReader,
): Promise<MessageBatch | undefined> {
  if (findFirstUnreadId(store, agent.name) === undefined || isMailboxLeased(store, agent.name)) return undefined;
  if (reader.isUnattended?.()) return copyMessages(store, agent, reader);
  const leased = store.write(() => {
    const current = findLiveRun(store, agent);
    if (!current || current.isPaused || isMailboxLeased(store, current.name)) return undefined;
    const batch = reader.pack(iterateUnreadMessages(store, current.name));
    return batch.messages.length > 0 ? { batch, leaseId: leaseMessages(store, current, batch.messages) } : undefined;
  });
  if (leased) await serveLease(store, agent, leased.leaseId, leased.batch.messages, () => reader.accept(leased.batch));
  return leased?.batch;
}

/**
 * Calls `accept` with those of `messages` that are not for another reader of the agent's mailbox, and leases the unread
 * ones meanwhile. It takes them out of order, and also from a paused or stopped run. Returns false, without calling
 * `accept`, while another reader's lease lists any of them.
 */
export async function deliverSelectedMessages(
  store: Store,
  agent: Agent,
  messages: readonly Message[],
  accept: (available: readonly Message[]) => Promise<void>,
): Promise<boolean> {
  const getName = (): string => findAgentByKey(store, agent.key)?.name ?? agent.name;
  const isBlocked = (): boolean =>
    listActiveLeases(store, getName()).some(({ messageIds }) => messages.some(({ id }) => messageIds.includes(id)));
  if (isBlocked()) return false;
  const leased = store.write(() => {
    if (isBlocked()) return undefined;
    const name = getName();
    const current = findRun(store, agent);
    const states = messages.map(
      ({ id }) => listDeliveries(store, id).find(({ recipient }) => recipient === name)?.state,
    );
    const unread = messages.filter((_, index) => current && states[index] === 'queued');
    const available = messages.filter((_, index) =>
      states[index] === 'queued' ? current : states[index] !== 'delivered',
    );
    return { unread, available, leaseId: leaseMessages(store, current ?? agent, unread) };
  });
  if (leased) await serveLease(store, agent, leased.leaseId, leased.unread, () => accept(leased.available));
  return leased !== undefined;
}

export function isMailboxLeased(store: Store, name: string): boolean {
  return listActiveLeases(store, name).length > 0;
}

/** A lease that has only timed out stays, because its reader may still complete it. */
export function releaseAbandonedLeases(store: Store): void {
  for (const lease of listLeases(store)) {
    if (!isHolderAlive(store, lease)) store.write(() => releaseLease(store, lease.id));
  }
}

async function copyMessages(store: Store, agent: Agent, reader: MailboxReader): Promise<MessageBatch | undefined> {
  if (agent.isPaused) return undefined;
  const batch = reader.pack(iterateUnreadMessages(store, agent.name));
  await reader.accept(batch);
  return batch;
}

function leaseMessages(store: Store, { name }: Agent, messages: readonly Message[]): number {
  const messageIds = messages.map(({ id }) => id);
  return createLease(store, {
    recipient: name,
    ...getCurrentProcess(),
    messageIds,
    expiresAt: Date.now() + leaseTimeoutMs,
  });
}

/** Completes the lease if `accept` resolves, and releases it if `accept` throws. */
async function serveLease(
  store: Store,
  agent: Agent,
  leaseId: number,
  messages: readonly Message[],
  accept: () => Promise<void>,
): Promise<void> {
  const leaseIds = openLeaseIds.get(store) ?? new Set();
  openLeaseIds.set(store, leaseIds.add(leaseId));
  let isAccepted = false;
  try {
    await accept();
    isAccepted = true;
  } finally {
    leaseIds.delete(leaseId);
    store.write(() => {
      if (!isAccepted) return releaseLease(store, leaseId);
      completeLease(store, leaseId);
      updateChainDepth(store, agent, messages);
    });
  }
}

function listActiveLeases(store: Store, name: string): Lease[] {
  // After the clock has stepped back, `expiresAt` is further away than any timeout.
  const isCurrent = ({ expiresAt }: Lease): boolean =>
    expiresAt > Date.now() && expiresAt <= Date.now() + 2 * leaseTimeoutMs;
  return listLeases(store, name).filter((lease) => isCurrent(lease) && isHolderAlive(store, lease));
}

function isHolderAlive(store: Store, lease: Lease): boolean {
  return lease.pid === process.pid ? openLeaseIds.get(store)?.has(lease.id) === true : isRunning(lease);
}
