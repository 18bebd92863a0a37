import { getCurrentProcess } from '../../lib/process/process-table.ts';
import { takePage } from '../../lib/text/page.ts';
import type { Agent, AgentRun } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import type { Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { addListener, removeListener } from '../agents/transitions.ts';
import { deliverMessages, type MailboxReader, type MessageBatch } from '../messaging/deliver.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { type WaitOptions, waitForCondition } from '../runtime/wait.ts';
import { setStatus } from './status.ts';

const readLimits = { maxItems: 1000, maxCharacters: 4_000_000 };

let listenerCount = 0;

/** A reader that takes all unread messages, up to the limits for one command's output. */
export function createBulkReader(
  format: (messages: readonly Message[]) => string,
  accept: MailboxReader['accept'],
): MailboxReader {
  const pack = (unread: Iterable<Message>): MessageBatch => {
    const messages = takePage(unread, ({ data }) => data.text.length, readLimits).items;
    return { messages, text: format(messages) };
  };
  return { pack, accept };
}

/** An additional condition that ends a `listen`. `context` is the status context shown while waiting. */
export interface WaitCondition<Found> {
  readonly context: string;
  probe(): Promise<Found | undefined>;
}

/**
 * Delivers unread messages to `reader`, waiting if there are none. An ack does not end the wait, but is delivered
 * then.
 */
export async function listenForMessages<Found = never>(
  runtime: RuntimeContext,
  agent: Agent,
  reader: MailboxReader,
  waitOptions: WaitOptions,
  condition?: WaitCondition<Found>,
): Promise<MessageBatch | Found | 'stopped' | undefined> {
  const { store } = runtime;
  const pendingBatch = await deliverMessages(store, agent, reader);
  if (pendingBatch) return pendingBatch;
  let current = agent;
  const probe = async (): Promise<MessageBatch | Found | 'stopped' | undefined> => {
    const live = findLiveRun(store, agent);
    if (!live) return 'stopped';
    current = live;
    const hasMessages = findFirstUnreadId(store, live.name, { wakingOnly: true }) !== undefined;
    return (hasMessages ? await deliverMessages(store, live, reader) : undefined) ?? condition?.probe();
  };
  // The status of any other agent comes from its hooks and its screen.
  const stopListening =
    agent.deliveryMode === 'pull' ? startListening(store, agent, condition?.context ?? 'ready') : undefined;
  try {
    return (await waitForCondition(runtime, probe, waitOptions)) ?? (await deliverMessages(store, current, reader));
  } finally {
    stopListening?.();
  }
}

/** Marks the agent as listening. The returned function marks it inactive, unless another `listen` is still waiting. */
function startListening(store: Store, run: AgentRun, context: string): () => void {
  const id = `${process.pid}.${++listenerCount}`;
  store.write(() => {
    addListener(store, run, { id, process: getCurrentProcess() });
    setStatus(store, run, { value: 'listening', context });
  });
  return () =>
    store.write(() => {
      const isLast = removeListener(store, run, id)?.listeners?.length === 0;
      if (isLast) setStatus(store, run, { value: 'inactive', context: 'tool:listen' });
    });
}
