// Launch arguments can disable a CLI's sandbox, and an agent can modify a database that is inside its project.

import type { Agent, Launch } from '../../store/agent-record.ts';
import type { Paths } from '../runtime/paths.ts';
import { isStateExposed, isTrusted, saveTrust } from '../runtime/trust.ts';

/** Records in the trust store, which agents cannot write, that `agent.launch.args` came from its launcher. */
export function trustLaunchArgs(paths: Paths, agent: Agent): void {
  if (isTrustRequired(paths, agent)) saveTrust(paths, getTrustKey(paths, agent), serializeLaunchArgs(agent));
}

export function areLaunchArgsTrusted(paths: Paths, agent: Agent): boolean {
  return !isTrustRequired(paths, agent) || isTrusted(paths, getTrustKey(paths, agent), serializeLaunchArgs(agent));
}

function isTrustRequired(paths: Paths, { launch }: Agent): boolean {
  return launch !== undefined && (launch.args.length > 0 || hasConfigEnv(launch)) && isStateExposed(paths);
}

function getTrustKey({ database }: Paths, { name }: Agent): string {
  return `${database}#${name}`;
}

function serializeLaunchArgs({ tool, launch }: Agent): string {
  return JSON.stringify([tool, launch?.args, ...(launch && hasConfigEnv(launch) ? [launch.configEnv] : [])]);
}

/** A configuration directory can define hooks, which run outside the sandbox. */
function hasConfigEnv({ configEnv = {} }: Launch): boolean {
  return Object.values(configEnv).some(Boolean);
}
