import { delimiter, dirname } from 'node:path';
import type { AgentCli } from '../../../hooks/index.ts';
import { agentClis } from '../../../hooks/index.ts';
import { HcomError } from '../../lib/errors.ts';
import { readText } from '../../lib/fs/files.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { Agent } from '../../store/agent-record.ts';
import { getDisplayName } from '../agents/names.ts';
import type { Paths } from '../runtime/paths.ts';
import { getEnvFilePath } from '../runtime/paths.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { isStateExposed, isTrusted } from '../runtime/trust.ts';
import { parseEnvFile } from './env-file.ts';

/** These identify the launching process, so launched programs must not inherit them. */
const uninheritedVariables = [
  'HCOM_PROCESS_ID',
  'HCOM_LAUNCHED',
  'HCOM_TOOL',
  'HCOM_INSTANCE_NAME',
  'HCOM_TAG',
  'HCOM_REMOTE_CALLER',
  'HCOM_REMOTE_COMMAND',
  'HCOM_REMOTE_SUFFIX',
];

/** Removes the variables that identify the caller as an agent or a CLI. API keys and all others are kept. */
export function removeIdentityVariables(env: Environment): Environment {
  const identityVariables = new Set([...uninheritedVariables, ...agentClis.flatMap((cli) => cli.markers)]);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !identityVariables.has(name)));
}

/** Builds the environment common to all agents of a launch. `callerEnv` overrides the `env` file. */
export function buildSharedEnvironment({ paths }: RuntimeContext, callerEnv: Environment): Environment {
  const env = removeIdentityVariables({ ...readEnvFile(paths), ...callerEnv });
  const shimDirectory = dirname(paths.shim);
  const directories = env.PATH?.split(delimiter).filter((directory) => directory !== shimDirectory) ?? [];
  return { ...env, HCOM_DIR: paths.state, PATH: [shimDirectory, ...directories].join(delimiter) };
}

/** The values of the CLI's `configVariables`: the `saved` ones if there are any, or else those in `env`. */
export function resolveConfigEnv(
  cli: AgentCli,
  env: Environment,
  saved: Environment | undefined,
): Record<string, string> {
  return Object.fromEntries((cli.configVariables ?? []).map((name) => [name, (saved ?? env)[name] ?? '']));
}

/** Sets the variables of `configEnv`, and removes those whose value is empty. */
export function applyConfigEnv(env: Environment, configEnv: Environment): Environment {
  return Object.fromEntries(Object.entries({ ...env, ...configEnv }).filter(([name]) => configEnv[name] !== ''));
}

export function buildIdentityEnvironment({ config }: RuntimeContext, agent: Agent, env: Environment): Environment {
  const exportedName = config.getString('name_export', { env });
  return {
    ...(exportedName && { [exportedName]: getDisplayName(agent) }),
    HCOM_PROCESS_ID: agent.token,
    HCOM_LAUNCHED: '1',
    HCOM_TOOL: agent.tool,
    HCOM_INSTANCE_NAME: agent.name,
  };
}

function readEnvFile(paths: Paths): Environment {
  const path = getEnvFilePath(paths);
  const text = readText(path) ?? '';
  const variables = Object.entries(parseEnvFile(text, path)).filter(([, value]) => value !== '');
  if (variables.length === 0 || !isStateExposed(paths) || isTrusted(paths, path, text))
    return Object.fromEntries(variables);
  throw new HcomError(`${path} sets variables for agents and is not trusted yet. Read it, then run: hcom hooks trust`);
}
