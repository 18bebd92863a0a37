import type { Agent } from '../../store/agent-record.ts';
import { appendEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';

export const lifecycleActions = [
  'created',
  'started',
  'ready',
  'stopped',
  'batch_launched',
  'launch_failed',
  'launch_blocked',
  'compacted',
  'task_created',
  'task_completed',
  'paused',
  'unpaused',
  'mail_held',
] as const;

export type LifecycleAction = (typeof lifecycleActions)[number];

/** Appends a `life` event and returns its id. `by` names who caused it. */
export function recordLifecycleEvent(
  store: Store,
  agent: Agent,
  action: LifecycleAction,
  by: string,
  details: object = {},
): number {
  return appendEvent(store, 'life', agent.name, { action, by, batch_id: agent.launch?.batchId, ...details });
}
