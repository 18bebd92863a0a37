import type { EventRangeHandler } from '../../core/events/tail.ts';
import { tailEventLog } from '../../core/events/tail.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { findAgent } from '../../store/agents.ts';
import { type LogEvent, readEventPage } from '../../store/events.ts';
import { listHookJobQueues } from '../../store/hook-jobs.ts';
import { createCheckpointIfDue } from './built-in/checkpoint.ts';
import { detectSecretKind, warnOfSecretInMessage } from './built-in/secrets.ts';
import { listUserHookFiles } from './config-paths.ts';
import { loadUserHooks } from './load-hooks.ts';
import { isNonSystemMessage, listAffectedAgents, listLogTriggerEvents } from './log-event-triggers.ts';
import { enqueueHookJobs } from './queue.ts';
import { TurnTrackerRegistry } from './turn-statistics.ts';

type Effect = () => void;

/** The state shared while processing one chunk of the event log. */
interface ChunkContext {
  readonly daemon: Daemon;
  readonly trackers: TurnTrackerRegistry;
  /** Agents found to have neither user hooks nor checkpoints. */
  readonly skippedAgents: Set<string>;
}

const cursorName = 'rules';

const chunkSize = 500;
const debounceMs = 50;

/** Runs the non-blocking user hooks and the built-in hooks. */
export function startUserHookService(daemon: Daemon): void {
  // No event is skipped, however long no daemon has run.
  tailEventLog(daemon, cursorName, createRangeHandler(daemon), { debounceMs, maxBacklog: Number.POSITIVE_INFINITY });
  daemon.onChange(createQueueStarter(daemon), debounceMs);
}

function createQueueStarter(daemon: Daemon): () => void {
  const activeQueues = new Set<string>();
  return () => {
    for (const queueKey of listHookJobQueues(daemon.runtime.store).filter((queueKey) => !activeQueues.has(queueKey))) {
      activeQueues.add(queueKey);
      const draining = import('./job-runner.ts').then(({ drainHookJobQueue }) => drainHookJobQueue(daemon, queueKey));
      daemon.runInBackground(() => draining.finally(() => activeQueues.delete(queueKey)));
    }
  };
}

/** Returns the handler that runs the built-in hooks and queues the jobs for up to `chunkSize` events at a time. */
function createRangeHandler(daemon: Daemon): EventRangeHandler {
  const { store } = daemon.runtime;
  const trackers = new TurnTrackerRegistry();
  return async ({ afterId, upToId }, advanceCursor) => {
    const events = readEventPage(store, afterId, upToId, chunkSize);
    const chunk = { daemon, trackers, skippedAgents: new Set<string>() };
    for (const event of events) {
      const effects = await listEventEffects(chunk, event);
      advanceCursor(event.id, effects);
    }
    if (events.length === 0) advanceCursor(upToId);
  };
}

/** The effects of `event`. They run in the transaction that advances the cursor, and therefore only once. */
async function listEventEffects(chunk: ChunkContext, event: LogEvent): Promise<Effect[]> {
  const { store } = chunk.daemon.runtime;
  const effects: Effect[] = [];
  const secretKind = isNonSystemMessage(event) && detectSecretKind(event.data.text);
  if (secretKind) effects.push(() => warnOfSecretInMessage(store, event, secretKind));
  for (const name of listAffectedAgents(event)) {
    if (!chunk.skippedAgents.has(name)) effects.push(...(await listAgentEffects(chunk, name, event)));
  }
  return effects;
}

async function listAgentEffects(
  { daemon, trackers, skippedAgents }: ChunkContext,
  name: string,
  event: LogEvent,
): Promise<Effect[]> {
  const { store, paths, config } = daemon.runtime;
  const agent = findAgent(store, name);
  const files = agent && agent.kind !== 'remote' ? listUserHookFiles(paths, agent.directory) : [];
  if (!agent || agent.kind === 'remote' || (files.length === 0 && config.getNumber('checkpoint_turns') === 0)) {
    skippedAgents.add(name);
    return [];
  }
  const { userHooks } = await loadUserHooks(paths, files);
  const tracker = trackers.getOrCreate(name).catchUp(store, name, event.id);
  const turnNumber = tracker.turnCount;
  const completions = isNonSystemMessage(event) ? {} : tracker.addEvent(event);
  const triggerEvents = listLogTriggerEvents(event, agent, turnNumber, completions);
  const effects = userHooks.length > 0 ? [() => enqueueHookJobs(store, userHooks, triggerEvents)] : [];
  if (completions.turn)
    effects.push(() => daemon.runInBackground(() => createCheckpointIfDue(daemon.runtime, agent, turnNumber)));
  return effects;
}
