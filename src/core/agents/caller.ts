import { agentClis, findCli } from '../../../hooks/index.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Environment } from '../../lib/process/environment.ts';
import { isDescendantProcess } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent, findAgentByConversation, findAgentByToken, listLiveAgents } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';
import { formatStoppedError, resolveAgentName, suggestAgentName } from './lookup.ts';
import { getDisplayName } from './names.ts';

/** The process that invoked a command. */
export interface CallerProcess {
  readonly env: Environment;
  readonly cwd: string;
  readonly pid: number;
  readonly parentPid: number;
}

export interface Caller {
  /** The agent that the command acts as: the one given by `--name`, or else `host` if it is live. */
  readonly agent?: Agent;
  /** The agent in whose process the command runs. It may have stopped. */
  readonly host?: Agent;
  /** The CLI that the command runs in, joined or not. Undefined in the user's own shell. */
  readonly tool?: string;
  /** The command runs in a nested conversation that `host` started, so it may not read the mailbox of `host`. */
  readonly isNested?: boolean;
}

const conversationVariables = agentClis.flatMap((cli) => cli.conversationVariable ?? []);

/**
 * The environment variables that `identifyCaller` reads. For a CLI with hooks only the first marker counts: the CLI
 * always sets it, whereas some of the others are also settings that the user may have exported.
 */
export const identityVariables: readonly string[] = [
  'HCOM_PROCESS_ID',
  'HCOM_TOOL',
  'HCOM_REMOTE_CALLER',
  ...conversationVariables,
  ...agentClis.flatMap((cli) => cli.markers.slice(0, cli.hooks ? 1 : undefined)),
];

export function identifyCaller(store: Store, origin: CallerProcess, name?: string): Caller {
  const found = findHost(store, origin);
  const host = found?.host;
  const tool = host?.tool ?? origin.env.HCOM_TOOL ?? detectEnclosingCli(origin.env);
  const defaultAgent = host ?? findRemoteCaller(store, origin.env);
  const agent =
    name === undefined ? (defaultAgent?.stoppedAt ? undefined : defaultAgent) : requireNamedAgent(store, name);
  return { agent, host, tool, isNested: found?.isNested };
}

/** Returns the caller's agent, or throws if it has none. */
export function requireIdentity({ agent }: Caller): Agent {
  if (agent) return agent;
  throw new HcomError('this command needs to know who you are. Pass --name NAME; to get a name, run: hcom start');
}

/** Returns the caller's agent, or throws if the caller may not read its mailbox. */
export function requireReader(caller: Caller): Agent {
  const agent = requireIdentity(caller);
  if (isReader(caller, agent)) return agent;
  throw new HcomError(
    `the mail of ${getDisplayName(agent)} is for its own conversation. Join under another name with: hcom start`,
  );
}

export function isReader({ host, isNested }: Caller, agent: Agent): boolean {
  if (agent.kind === 'remote') return false;
  if (agent.key === host?.key) return !isNested;
  return !host || agent.deliveryMode === 'pull' || agent.subagent?.parent === host.name;
}

/** Whether the caller's permission rules may forbid what a pre-approved hcom command could do on its behalf. */
export function isRestricted({ agent, host }: Caller): boolean {
  if (agent?.kind === 'remote' || host?.kind === 'mcp-client') return true;
  return host !== undefined && findCli(host.tool) !== undefined && !/bypass|yolo/i.test(host.permissionMode ?? '');
}

function detectEnclosingCli(env: Environment): string | undefined {
  return agentClis.find((cli) => cli.markers.some((marker) => identityVariables.includes(marker) && env[marker]))?.name;
}

/** The distinct values in `env` of the CLIs' conversation id variables. */
export function listConversationIds(env: Environment): string[] {
  return [...new Set(conversationVariables.flatMap((variable) => env[variable] || []))];
}

/** `HCOM_PROCESS_ID` alone does not identify an agent, because every process that the agent started inherits it. */
function findHost(store: Store, { env, pid }: CallerProcess): { host: Agent; isNested: boolean } | undefined {
  const conversationIds = listConversationIds(env);
  const launched = env.HCOM_PROCESS_ID ? findAgentByToken(store, env.HCOM_PROCESS_ID) : undefined;
  const otherConversationIds = conversationIds.filter((id) => id !== launched?.conversationId);
  const joined = otherConversationIds
    .map((id) => findAgentByConversation(store, id))
    .find((agent) => agent && !agent.stoppedAt);
  if (joined) return { host: joined, isNested: false };
  if (!launched) return undefined;
  const isVerified =
    otherConversationIds.length < conversationIds.length ||
    !launched.process ||
    isDescendantProcess(pid, launched.process.pid);
  return isVerified
    ? { host: launched, isNested: otherConversationIds.length > 0 && launched.conversationId !== undefined }
    : undefined;
}

/** The agent on another device on whose behalf the relay runs this command. */
function findRemoteCaller(store: Store, { HCOM_REMOTE_CALLER: name }: Environment): Agent | undefined {
  return name?.includes(':') ? findAgent(store, name) : undefined;
}

function requireNamedAgent(store: Store, name: string): Agent {
  const agent = resolveAgentName(store, name) ?? listLiveAgents(store).find(({ subagent }) => subagent?.id === name);
  if (agent?.stoppedAt) throw new HcomError(formatStoppedError(agent));
  if (agent && agent.kind !== 'remote') return agent;
  throw new HcomError(
    `no agent here is named '${name}'.${suggestAgentName(store, name)} --name identifies the caller; ` +
      `to register a new name, run: hcom start --as ${name}`,
  );
}
