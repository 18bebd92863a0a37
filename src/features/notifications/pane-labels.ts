import { type Label, labelPanes, type Pane, publishOptions } from '../../../terminals/index.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { type AgentOverview, listAgentOverviews } from '../../core/lifecycle/overview.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { listLiveAgents } from '../../store/agents.ts';
import { countStatuses, getDisplayState, toTerminalOptions } from './status-counts.ts';
import { listStatusTargets } from './status-targets.ts';

/** Long enough for a wake to run before the subprocess that sets a label. */
const debounceMs = 60;

/** Keeps each agent's name, state and unread count on its pane, and the status counts in each terminal. */
export function startPaneLabelService(daemon: Daemon): void {
  const { store, config, paths } = daemon.runtime;
  const updateLabels = createLabelUpdater();
  const publishCounts = createCountPublisher();
  let targets: Pane[] = [];
  daemon.onChange(async () => {
    const agents = listLiveAgents(store);
    const previous = targets;
    targets = listStatusTargets(paths, agents);
    if (targets.length + previous.length === 0) return;
    const agentOverviews = listAgentOverviews(store, agents);
    await Promise.all([
      updateLabels(agentOverviews, config.getString('title_mode')),
      publishCounts(agentOverviews, targets, previous),
    ]);
  }, debounceMs);
}

/** Returns a function that sets only the labels that changed since its previous call. */
function createLabelUpdater(): (agentOverviews: readonly AgentOverview[], mode: string) => Promise<void> {
  let currentLabels = new Map<string, string>();
  return async (agentOverviews, mode) => {
    const previous = currentLabels;
    currentLabels = new Map();
    const changed = agentOverviews.flatMap(({ agent, unreadCount }) => {
      const { pane } = agent;
      // When `title_mode` changes to `off`, clear the displayed state once so that it does not become stale.
      if (!pane || (mode === 'off' && !previous.has(pane.ownershipToken))) return [];
      const name = getDisplayName(agent);
      const label: Label =
        mode === 'combined' ? { name, state: getDisplayState(agent), unread: unreadCount } : { name, unread: 0 };
      if (mode !== 'off') currentLabels.set(pane.ownershipToken, JSON.stringify(label));
      return previous.get(pane.ownershipToken) === JSON.stringify(label) ? [] : [{ pane, label }];
    });
    await labelPanes(changed).catch((error: unknown) => {
      for (const { pane } of changed) currentLabels.set(pane.ownershipToken, 'unknown');
      throw error;
    });
  };
}

/** Returns a function that publishes changed counts, and zeroes them in a terminal that no longer has agents. */
function createCountPublisher(): (
  agentOverviews: readonly AgentOverview[],
  targets: readonly Pane[],
  previous: readonly Pane[],
) => Promise<void> {
  let publishedSnapshot = '';
  return async (agentOverviews, targets, previous) => {
    const options = toTerminalOptions(countStatuses(agentOverviews));
    const servers = targets.map(({ server }) => server);
    const snapshot = JSON.stringify([options, servers]);
    if (snapshot === publishedSnapshot) return;
    publishedSnapshot = '';
    const removedTargets = previous.filter(({ server }) => !servers.includes(server));
    await Promise.all([
      publishOptions(targets, options),
      publishOptions(removedTargets, toTerminalOptions(countStatuses([]))),
    ]);
    publishedSnapshot = snapshot;
  };
}
