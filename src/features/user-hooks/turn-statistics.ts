import { iterateActivity } from '../../store/activity.ts';
import { usageLimitContext } from '../../store/agent-record.ts';
import type { LogEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';

export interface ActivityStatistics {
  readonly startedAt: number;
  toolCallCount: number;
  readonly editedFiles: Set<string>;
}

interface CompletedTurn extends ActivityStatistics {
  readonly number: number;
  readonly result: 'Responded' | 'UsedTools' | 'Failed' | 'Cancelled';
}

/** The turn or conversation that an event has ended. */
export interface Completions {
  readonly turn?: CompletedTurn;
  readonly conversation?: ActivityStatistics & { readonly turnCount: number };
}

/** Counts one agent's turns and tool calls from the event log, so that hook calls need not store counters. */
export class TurnTracker {
  /** The number of turns started in the current conversation. */
  turnCount = 0;
  lastToolAt = 0;
  #turn: ActivityStatistics | undefined;
  #conversation: ActivityStatistics | undefined;
  #lastEventId = 0;

  get isInTurn(): boolean {
    return this.#turn !== undefined;
  }

  /** Adds the agent's events that come before `beforeId`. */
  catchUp(store: Store, name: string, beforeId = Number.POSITIVE_INFINITY): this {
    for (const event of iterateActivity(store, name, this.#lastEventId)) {
      if (event.id >= beforeId) break;
      this.addEvent(event);
    }
    return this;
  }

  addEvent(event: LogEvent): Completions {
    this.#lastEventId = event.id;
    if (mayEndConversation(event)) return { conversation: this.#endConversation() };
    if (event.data.status === 'active') this.#recordActivity(event);
    return mayEndTurn(event) ? { turn: this.#endTurn(event) } : {};
  }

  #recordActivity(event: LogEvent): void {
    const startedAt = getEventTime(event);
    this.#conversation ??= { startedAt, toolCallCount: 0, editedFiles: new Set() };
    // A subagent may keep working after its parent's turn has ended.
    if (!this.#turn && !event.data.subagent) {
      this.#turn = { startedAt, toolCallCount: 0, editedFiles: new Set() };
      this.turnCount++;
    }
    if (!findEventToolName(event)) return;
    this.lastToolAt = startedAt;
    for (const statistics of this.#turn ? [this.#turn, this.#conversation] : [this.#conversation]) {
      statistics.toolCallCount++;
      for (const file of (event.data.files ?? []) as string[]) statistics.editedFiles.add(file);
    }
  }

  #endTurn(event: LogEvent): CompletedTurn | undefined {
    const turn = this.#turn;
    this.#turn = undefined;
    const abnormalResult = findEventError(event) ? 'Failed' : event.data.context === 'interrupted' && 'Cancelled';
    return (
      turn && {
        ...turn,
        number: this.turnCount,
        result: abnormalResult || (turn.toolCallCount > 0 ? 'UsedTools' : 'Responded'),
      }
    );
  }

  #endConversation(): Completions['conversation'] {
    const ended = this.#conversation && { ...this.#conversation, turnCount: this.turnCount };
    this.#turn = this.#conversation = undefined;
    this.turnCount = 0;
    return ended;
  }
}

/** One `TurnTracker` per agent name. */
export class TurnTrackerRegistry {
  readonly #byName = new Map<string, TurnTracker>();

  getOrCreate(name: string): TurnTracker {
    const tracker = this.#byName.get(name) ?? new TurnTracker();
    this.#byName.set(name, tracker);
    return tracker;
  }
}

export function mayEndTurn({ type, data }: LogEvent): boolean {
  return type === 'status' && (data.status === 'listening' || data.context === usageLimitContext);
}

/** A conversation ends when its agent stops, or when the next conversation starts. */
export function mayEndConversation({ data }: LogEvent): boolean {
  return data.action === 'stopped' || data.context === 'start';
}

/** The name of the tool in a tool call event, including a denied call. */
export function findEventToolName({ data }: LogEvent): string | undefined {
  return data.status === 'active' ? /^(?:tool|denied):(.+)/.exec(String(data.context))?.[1] : undefined;
}

export function findEventError({ data }: LogEvent): { error_type: string; error_message: string } | undefined {
  if (data.action === 'launch_failed') return { error_type: 'launch_failed', error_message: String(data.reason ?? '') };
  if (data.context !== 'error' && data.context !== usageLimitContext) return undefined;
  return {
    error_type: data.context === 'error' ? 'api_error' : usageLimitContext,
    error_message: String(data.detail ?? ''),
  };
}

export function getEventTime({ timestamp }: LogEvent): number {
  return Date.parse(timestamp);
}
