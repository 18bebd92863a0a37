import { iterateActivity, iterateLatestActivity } from '../../store/activity.ts';
import type { LogEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import { builtInHooks } from './built-in/registry.ts';
import { type Completions, mayEndConversation, mayEndTurn, TurnTracker } from './turn-statistics.ts';

/** The output of a built-in or user hook for one event. `hooks log --json` prints these properties. */
export interface HookLogEntry {
  readonly timestamp: string;
  readonly agent: string;
  readonly hook: string;
  readonly text: string;
}

interface HookLogFilter {
  readonly hook?: string;
  readonly agent?: string;
  readonly last: number;
}

/** Returns the newest `last` entries, oldest first. Reads the log backwards, and stops once it has enough. */
export function listHookLogEntries(store: Store, { hook, agent, last }: HookLogFilter): HookLogEntry[] {
  const matchesFilter = (name: string): boolean => (hook ?? name) === name;
  const loggingHooks = builtInHooks
    .filter(({ name, formatLogEntry }) => formatLogEntry && matchesFilter(name))
    .reverse();
  const getCompletions = createCompletionsReader(store);
  const entries: HookLogEntry[] = [];
  for (const event of iterateLatestActivity(store, agent, { onlyHookEvents: loggingHooks.length === 0 })) {
    if (entries.length >= last) break;
    const { timestamp, instance, type, data } = event;
    const addEntry = (hook: string, text: string | undefined): void => {
      if (text && matchesFilter(hook)) entries.push({ timestamp, agent: instance, hook, text });
    };
    if (type === 'hook') addEntry(String(data.hook), `${data.result}: ${data.message}`);
    for (const { name, formatLogEntry } of loggingHooks) addEntry(name, formatLogEntry?.(event, getCompletions));
  }
  return entries.slice(0, last).reverse();
}

/** Replays an agent's history lazily: once, on the first request for one of its turns or conversations. */
function createCompletionsReader(store: Store): (event: LogEvent) => Completions {
  const completions = new Map<number, Completions>();
  const replay = (name: string): void => {
    const tracker = new TurnTracker();
    for (const event of iterateActivity(store, name, 0)) {
      const completed = tracker.addEvent(event);
      if (mayEndTurn(event) || mayEndConversation(event)) completions.set(event.id, completed);
    }
  };
  return (event) => {
    if (!completions.has(event.id)) replay(event.instance);
    return completions.get(event.id) ?? {};
  };
}
