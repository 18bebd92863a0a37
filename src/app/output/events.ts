import { resolveAgentName, suggestAgentName } from '../../core/agents/lookup.ts';
import type { EventFormatOptions } from '../../core/events/format.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { EventQuery } from '../../store/event-filter.ts';
import type { Store } from '../../store/store.ts';

export const timedOutLine = '{"timed_out":true}\n';

/** The fields that a filter has matched are never shortened or left out. */
export function getEventFormat({ mention, cmd, file }: EventQuery, isFull?: boolean): EventFormatOptions {
  return { isFull, preservedFields: [...(mention ? ['mentions'] : []), ...(cmd || file ? ['detail'] : [])] };
}

/** Waiting for an agent that does not exist yet is allowed, but a misspelt name would never match. */
export function formatUnknownAgentWarnings(store: Store, { agent = [] }: EventQuery): string {
  return agent
    .filter((name) => !/^(ext|sys)_/.test(name) && !resolveAgentName(store, name))
    .map((name) => `[tip] No agent is named '${toSingleLine(name, 80)}' yet.${suggestAgentName(store, name)}\n`)
    .join('');
}
