import type { Agent } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';

/** Lists the chain of spawners, nearest first, including stopped ones. A resume can create a cycle in the chain. */
export function listAncestorNames(store: Store, agent: Agent): string[] {
  const names = new Set([agent.name]);
  for (
    let parentName = getParentName(agent);
    parentName && !names.has(parentName);
    parentName = getParentName(findAgent(store, parentName))
  ) {
    names.add(parentName);
  }
  return [...names].slice(1);
}

/** Maps `agents`, in depth-first order, to tree-drawing prefixes. Each is nested under its nearest listed ancestor. */
export function buildTreePrefixes(store: Store, agents: readonly Agent[]): Map<Agent, string> {
  const shownNames = new Set(agents.map(({ name }) => name));
  const parentNames = new Map(
    agents.map((agent) => [agent, listAncestorNames(store, agent).find((name) => shownNames.has(name))]),
  );
  const prefixes = new Map<Agent, string>();
  const addSubtree = (agent: Agent, prefix: string, indent: string): void => {
    prefixes.set(agent, prefix);
    const children = agents.filter((child) => parentNames.get(child) === agent.name && !prefixes.has(child));
    for (const child of children) {
      const isLast = child === children.at(-1);
      addSubtree(child, indent + (isLast ? '└─ ' : '├─ '), indent + (isLast ? '   ' : '│  '));
    }
  };
  const roots = agents.filter((agent) => parentNames.get(agent) === undefined);
  // A cycle has no root, so its oldest member is used as one.
  for (const agent of [...roots, ...agents]) if (!prefixes.has(agent)) addSubtree(agent, '', '');
  return prefixes;
}

function getParentName(agent: Agent | undefined): string | undefined {
  return agent?.subagent?.parent ?? agent?.spawner;
}
