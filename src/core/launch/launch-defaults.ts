import { split } from 'shlex';
import type { AgentCli } from '../../../hooks/index.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import type { LaunchPlan } from './plan.ts';

/** Returns the configured arguments and system prompt for every new agent of `cli`. */
export function getLaunchDefaults(
  { config }: RuntimeContext,
  cli: AgentCli,
  env: Environment,
): Pick<LaunchPlan, 'args' | 'systemPrompt'> {
  const getSetting = (key: string): string => config.getCliSetting(cli.name, key, { env });
  const choiceArgs = (cli.launchSettings ?? []).flatMap((choice) => choice.args[getSetting(choice.name)] ?? []);
  return {
    args: [...choiceArgs, ...split(getSetting('args'))],
    systemPrompt: getSetting('system_prompt') || undefined,
  };
}
