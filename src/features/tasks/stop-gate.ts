import type { HookAnswer } from '../../../hooks/index.ts';
import { recordMilestone } from '../../core/agents/transitions.ts';
import type { HookCall } from '../../core/hook-calls/step.ts';
import { formatCount } from '../../lib/text/format.ts';
import { findLiveRun } from '../../store/agents.ts';
import { addReminder } from '../../store/tasks.ts';
import { formatOpenItems, listOpenItems, maxListedItems, type OpenItem } from './open-items.ts';

/** Without this limit, an agent that creates a task after every reminder would never stop. */
const maxStopGateCount = 3;

/** Continues the turn of an agent that tries to end it with open items. Each item is reported once. */
export function applyStopGate({ runtime: { store, config }, agent, event, origin }: HookCall): HookAnswer | undefined {
  if (event.kind !== 'turn-end' || event.subagent || event.contextLimit === 0) return undefined;
  const { stopGateCount = 0, isPaused, launch } = agent;
  if (isPaused || stopGateCount >= maxStopGateCount || !config.getBoolean('stop_gate', { agent, env: origin.env }))
    return undefined;
  const unfinishedItems = listOpenItems(store, agent);
  if (unfinishedItems.length === 0) return undefined;
  const items: OpenItem[] = [];
  store.write(() => {
    if (!findLiveRun(store, agent)) return;
    for (const item of unfinishedItems)
      if (items.length < maxListedItems && addReminder(store, agent.name, item.key)) items.push(item);
    if (items.length > 0) recordMilestone(store, agent, 'stop-gate');
  });
  if (items.length === 0) return undefined;
  const instructions =
    `Finish these, or say why you cannot. Answer a request with: ${launch?.command ?? 'hcom'} send --reply-to ID -- 'text'. ` +
    'If you are waiting for somebody, just end your turn: you will not be reminded again.';
  return {
    context: `hcom: you are ending your turn with these still open:\n${formatOpenItems(items)}\n${instructions}`,
    notice: `hcom: sent back for ${formatCount(items.length, 'open item')}`,
  };
}
