import { HcomError } from '../../lib/errors.ts';
import { formatSuggestion } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent, listLiveAgents } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import { getDisplayName } from './names.ts';

/** Finds a live or stopped agent by `base`, `tag-base` or `base:DEVICE`, case-insensitively. */
export function resolveAgentName(store: Store, inputName: string): Agent | undefined {
  const [local = '', device] = inputName.toLowerCase().split(':', 2);
  const base = local.slice(local.lastIndexOf('-') + 1);
  const agent = device ? findRemoteAgent(store, `${base}:${device.toUpperCase()}`) : findAgent(store, base);
  return agent && (local === base || local === `${agent.tag?.toLowerCase()}-${base}`) ? agent : undefined;
}

/** The name of the agent that last had `name`: its new one if it was renamed, and otherwise `name`. */
export function resolveCurrentName(store: Store, name: string): string {
  return findAgent(store, name)?.renamedTo ?? name;
}

/** The live agents on this machine with exactly this tag. */
export function listTaggedAgents(store: Store, tag: string): Agent[] {
  return listLiveAgents(store).filter(
    (agent) => agent.kind !== 'remote' && agent.tag?.toLowerCase() === tag.toLowerCase(),
  );
}

/** A live or stopped agent; `@` before the name is allowed. */
export function requireAgent(store: Store, inputName: string): Agent {
  const agent = resolveAgentName(store, inputName.replace(/^@/, ''));
  if (agent) return agent;
  const tag = inputName.replace(/^(tag:|@)/, '');
  const taggedNames = listTaggedAgents(store, tag).map(getDisplayName).join(', ');
  if (taggedNames)
    throw new HcomError(
      `'${tag}' is the tag of ${taggedNames}. Name one; commands that accept a group expect tag:${tag}`,
    );
  throw new HcomError(`no agent is named '${inputName}'.${suggestAgentName(store, inputName)} See: hcom list`);
}

export function requireLiveAgent(store: Store, inputName: string): Agent {
  const agent = requireAgent(store, inputName);
  if (agent.stoppedAt) throw new HcomError(formatStoppedError(agent));
  return agent;
}

/** Resolves `NAME`, `tag:T`, `@T` and `all` to distinct agents. Throws if any selector is invalid. */
export function selectAgents(store: Store, selectors: readonly string[]): Agent[] {
  const selected = selectors.flatMap((selector) => {
    if (selector === 'all') return listLiveAgents(store).filter((agent) => agent.kind !== 'remote');
    const named = selector.startsWith('tag:') ? undefined : resolveAgentName(store, selector.replace(/^@/, ''));
    if (named) return [named];
    if (!/^(tag:|@)/.test(selector)) return [requireAgent(store, selector)];
    const tag = selector.replace(/^(tag:|@)/, '');
    const tagged = [
      ...listTaggedAgents(store, tag),
      ...(tag.endsWith('-') ? listTaggedAgents(store, tag.slice(0, -1)) : []),
    ];
    if (tagged.length > 0) return tagged;
    throw new HcomError(`no live agent has the tag '${tag}'.${suggestAgentName(store, tag)} See: hcom list`);
  });
  return [...new Map(selected.map((agent) => [agent.name, agent])).values()];
}

/** Whether the syntax of `selector` allows it to match several agents. */
export function isGroupSelector(selector: string): boolean {
  return /^(all$|tag:|@)/.test(selector);
}

export function formatStoppedError(agent: Agent): string {
  if (agent.renamedTo) return `${getDisplayName(agent)} has been renamed to ${agent.renamedTo}. Use that name.`;
  if (agent.kind === 'in-process')
    return `${getDisplayName(agent)} has stopped. Start it again: hcom ${agent.tool} ${agent.name} …`;
  const isResumable = agent.kind === 'remote' || (agent.launch && agent.conversationId);
  const restartCommand = isResumable ? `hcom r ${agent.name}` : `hcom start --as ${agent.name}`;
  return `${getDisplayName(agent)} has stopped. Restart it with: ${restartCommand}`;
}

/** ` Did you mean X?` among live names and tags. */
export function suggestAgentName(store: Store, inputName: string, prefix = ''): string {
  const names = listLiveAgents(store).flatMap((agent) => [agent.name, getDisplayName(agent), agent.tag ?? agent.name]);
  return formatSuggestion(
    prefix + inputName.toLowerCase().replace(/^@/, ''),
    names.map((name) => prefix + name),
  );
}

function findRemoteAgent(store: Store, prefix: string): Agent | undefined {
  const exact = findAgent(store, prefix);
  const matches = exact ? [exact] : listLiveAgents(store).filter(({ name }) => name.startsWith(prefix));
  if (matches.length <= 1) return matches[0];
  throw new HcomError(
    `'${prefix}' is ambiguous: ${matches.map(getDisplayName).join(' or ')}. Give the full device name.`,
  );
}
