import { changeAgentSetting } from '../../core/agents/agent-settings.ts';
import { getKey } from '../../core/runtime/config/keys.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { EventQuery } from '../../store/event-filter.ts';
import type { Subscription } from '../../store/subscriptions.ts';
import { createSubscriptionId } from './subscribe.ts';

/** Derived from `auto_subscribe` and never stored, so that a change of the setting takes effect immediately. */
export interface AutomaticSubscription extends Subscription {
  readonly preset: string;
}

const settingName = 'auto_subscribe';

export const subscriptionPresets: Readonly<Record<string, EventQuery>> = {
  collision: { collision: true },
  created: { action: ['created'] },
  stopped: { action: ['stopped'] },
  blocked: { status: ['blocked'] },
  file_edit: { file: ['*'] },
};

export function listAutomaticSubscriptions(runtime: RuntimeContext, agent: Agent): AutomaticSubscription[] {
  if (agent.kind === 'remote' || agent.executesMessages) return [];
  const enabled = listEnabledPresets(runtime, agent);
  return Object.entries(subscriptionPresets)
    .filter(([preset]) => enabled.includes(preset))
    .map(([preset, query]) => ({
      id: createSubscriptionId([agent.name, preset]),
      owner: agent.name,
      query,
      afterId: 0,
      preset,
    }));
}

/** Removes `preset` from the agent's own `auto_subscribe` setting. */
export function disablePreset(runtime: RuntimeContext, agent: Agent, preset: string): void {
  const remainingPresets = listEnabledPresets(runtime, agent).filter((enabled) => enabled !== preset);
  changeAgentSetting(runtime, agent, getKey(settingName), remainingPresets.join(','));
}

function listEnabledPresets({ config }: RuntimeContext, agent: Agent): string[] {
  return config.getString(settingName, { agent }).match(/\w+/g) ?? [];
}
