import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import { listLiveAgents, listStoppedAgents } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import { requireAgent, resolveAgentName } from './lookup.ts';

/** Resolves `NAME`, `tag:T` and `@T` to local agents, including stopped ones. Empty `selectors` selects all. */
export function selectAgentsIncludingStopped(store: Store, selectors: readonly string[]): Agent[] {
  const localAgents = [...listLiveAgents(store), ...listStoppedAgents(store, -1)].filter(
    ({ kind }) => kind !== 'remote',
  );
  if (selectors.length === 0 || selectors.includes('all')) return localAgents;
  const names = new Set(
    selectors.flatMap((selector) => resolveSelector(store, localAgents, selector)).map(({ name }) => name),
  );
  return localAgents.filter(({ name }) => names.has(name));
}

function resolveSelector(store: Store, localAgents: readonly Agent[], selector: string): Agent[] {
  const [, prefix, tag = ''] = /^(tag:|@)(.*)$/.exec(selector) ?? [];
  if (!prefix || (prefix === '@' && resolveAgentName(store, tag))) return [requireAgent(store, selector)];
  const tagVariants = [tag, tag.replace(/-$/, '')].map((variant) => variant.toLowerCase());
  const tagged = localAgents.filter((agent) => agent.tag && tagVariants.includes(agent.tag.toLowerCase()));
  if (tagged.length > 0) return tagged;
  throw new HcomError(`no agent has the tag '${tag}'. See: hcom list, and hcom list --stopped`);
}
