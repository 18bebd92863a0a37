import { HcomError } from '../../lib/errors.ts';
import type { AgentRun } from '../../store/agent-record.ts';
import { parseSettingValue } from '../runtime/change-setting.ts';
import { type ConfigKey, configKeys } from '../runtime/config/keys.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { setAgentSetting, setTag } from './transitions.ts';

/** Validates and stores one setting for one agent. An undefined `input` removes it. */
export function changeAgentSetting(
  { store }: RuntimeContext,
  run: AgentRun,
  key: ConfigKey,
  input: string | undefined,
): void {
  if (!key.isPerAgent) {
    const names = configKeys.filter(({ isPerAgent }) => isPerAgent).map(({ name }) => name);
    throw new HcomError(`${key.name} is the same for all agents. With -i, set one of: ${names.join(', ')}.`);
  }
  const value = parseSettingValue(key, input);
  if (key.name === 'tag') setTag(store, run, value || undefined);
  else setAgentSetting(store, run, key.name, value);
}
