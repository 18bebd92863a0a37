import { setMaxListeners } from 'node:events';
import { setStatus } from '../../core/lifecycle/status.ts';
import { deliverMessages, type MailboxReader } from '../../core/messaging/deliver.ts';
import { formatSenderLabel } from '../../core/messaging/envelope.ts';
import { unpauseAgents } from '../../core/messaging/loop-breaker.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { waitForCondition } from '../../core/runtime/wait.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Agent, Status } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import { treatAsRequest } from '../../store/delivery-transitions.ts';
import { findMessage, type Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { listStartedRequestIds } from '../../store/worker-queue.ts';
import { type JobConfig, postWorkerReply, runWorkerJob } from './job.ts';

export interface WorkerOptions {
  readonly jobConfig: JobConfig;
  readonly concurrency: number;
  readonly signal: AbortSignal;
  /** Prints a progress line for the user. */
  report(line: string): void;
}

/**
 * Serves the agent's requests until it is stopped or `signal` aborts. Its mailbox is the queue: a request stays open
 * until its reply is stored, so an interrupted request runs again at the next start.
 */
export async function runWorker(runtime: RuntimeContext, agent: Agent, options: WorkerOptions): Promise<void> {
  const { store } = runtime;
  const runningJobs = new Map<number, Promise<void>>();
  const shutdownController = new AbortController();
  const { signal } = shutdownController;
  setMaxListeners(0, signal);
  const startJob = (request: Message): void => {
    const job = handleRequest(store, agent, request, { ...options, signal }).catch((error) =>
      shutdownController.abort(error),
    );
    runningJobs.set(
      request.id,
      job.finally(() => runningJobs.delete(request.id)),
    );
  };
  const runIteration = async (): Promise<true | undefined> => {
    signal.throwIfAborted();
    const record = findLiveRun(store, agent);
    if (!record || options.signal.aborted) return true;
    // A worker does work for every message it replies to, so the loop limit must not pause it.
    unpauseAgents(store, [record], agent.name);
    while (runningJobs.size < options.concurrency) {
      const id = listStartedRequestIds(store, agent.name).find((id) => !runningJobs.has(id));
      const request = id === undefined ? undefined : findMessage(store, id);
      if (request) startJob(request);
      else if (!(await deliverMessages(store, agent, createRequestReader(store, agent, options)))) break;
    }
    updateStatus(store, record, [...runningJobs.keys()]);
    return undefined;
  };
  try {
    await waitForCondition(runtime, runIteration, { timeoutMs: Number.POSITIVE_INFINITY, signal: options.signal });
  } finally {
    shutdownController.abort();
    await Promise.all(runningJobs.values());
  }
}

async function handleRequest(
  store: Store,
  agent: Agent,
  request: Message,
  { jobConfig, signal, report }: WorkerOptions,
): Promise<void> {
  const startedAt = performance.now();
  report(`#${request.id} from ${formatSenderLabel(store, request)}: ${toSingleLine(request.data.text, 80)}`);
  const result = await runWorkerJob(jobConfig, request, signal);
  const hasReplied = await store.writeDurably(() => {
    // `hcom kill` also terminates the command, which must not be reported as a command failure.
    if (result.hasFailed && (signal.aborted || !findLiveRun(store, agent))) return false;
    postWorkerReply(store, agent, request, result);
    return true;
  });
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  const summary = result.hasFailed ? toSingleLine(result.text, 120) : `answered in ${seconds}s`;
  report(`#${request.id} ${hasReplied ? summary : 'was interrupted, and runs again at the next start'}`);
}

/** Reads one message at a time, so that the later ones still count as unread and can expire. */
function createRequestReader(store: Store, { name }: Agent, { report }: WorkerOptions): MailboxReader {
  return {
    pack: ([first]) => ({ messages: first ? [first] : [], text: '' }),
    async accept({ messages }) {
      for (const message of messages) {
        if (isWorkRequest(message))
          store.write(() => treatAsRequest(store, { messageId: message.id, recipient: name }));
        else report(`#${message.id} from ${formatSenderLabel(store, message)} is not a request, and was not run`);
      }
    },
  };
}

/** Without an intent, only a direct message is a request: not a broadcast, a notice, a thread message or a reply. */
function isWorkRequest({ data: { intent, scope, thread, reply_to, sender_kind } }: Message): boolean {
  if (intent !== undefined) return intent === 'request';
  return scope === 'mentions' && sender_kind !== 'system' && thread === undefined && reply_to === undefined;
}

function updateStatus(store: Store, agent: Agent, ids: readonly number[]): void {
  const { status } = agent;
  const nextStatus: Status =
    ids.length > 0
      ? { value: 'active', context: 'request', detail: toSingleLine(ids.map((id) => `#${id}`).join(' '), 100) }
      : { value: 'listening', context: 'ready' };
  if (nextStatus.value !== status.value || nextStatus.detail !== status.detail) setStatus(store, agent, nextStatus);
}
