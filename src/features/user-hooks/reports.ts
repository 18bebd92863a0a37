import { toSingleLine } from '../../lib/text/format.ts';
import { appendEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import type { UserHookResult } from './hook-result.ts';

const maxReportLength = 1000;
const verbs = { ok: 'says', warning: 'warns', deny: 'denied this', modify: 'changed this', failed: 'failed' };

/** Logs the result of a user or built-in hook as an event of `agent`, and returns it formatted for display. */
export function reportHookResult(store: Store, agent: string, hook: string, { result, text }: UserHookResult): string {
  const message = toSingleLine(text, maxReportLength);
  appendEvent(store, 'hook', agent, { hook, result, message });
  return formatHookResult(hook, { result, text: message });
}

export function formatHookResult(hook: string, { result, text }: UserHookResult): string {
  return `hcom hook '${toSingleLine(hook, 100)}' ${verbs[result]}${text && `: ${text}`}`;
}
