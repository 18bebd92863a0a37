import type { Pane } from '../../../terminals/index.ts';
import { HcomError } from '../../lib/errors.ts';
import { ensurePrivateDirectory } from '../../lib/fs/files.ts';
import { isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent, findAgentByConversation, findAgentByKey, listStoppedAgents } from '../../store/agents.ts';
import { runIdempotently } from '../../store/idempotency-keys.ts';
import type { Store } from '../../store/store.ts';
import { type Caller, type CallerProcess, listConversationIds } from '../agents/caller.ts';
import { recordLifecycleEvent } from '../agents/lifecycle-events.ts';
import { requireAgent, resolveAgentName } from '../agents/lookup.ts';
import { generateName, getDisplayName, parseAgentName } from '../agents/names.ts';
import { areLaunchArgsTrusted, trustLaunchArgs } from '../agents/saved-args.ts';
import type { NewRun } from '../agents/transitions.ts';
import { renameAgent, startRun } from '../agents/transitions.ts';
import { getAgentDirectory } from '../runtime/paths.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { markJoined } from './join-markers.ts';
import { recordStopEvent } from './stop.ts';

export interface JoinRequest {
  /** The requested name: a new one, or that of an earlier agent. */
  readonly as?: string;
  readonly tag?: string;
  /** The pane that the caller's CLI runs in, if the CLI has not joined yet. */
  readonly pane?: Pane;
  readonly requestId?: string;
}

/** Clears the fields that are specific to one process of the agent's CLI. */
const clearedProcessFields = {
  privateDirectoryName: undefined,
  token: undefined,
  process: undefined,
  terminalProcess: undefined,
  hookParent: undefined,
  pane: undefined,
  adapterState: undefined,
  hasQuit: undefined,
};

/** Registers the caller as an agent. Joining again returns the same agent, with its unread messages. */
export function joinAgent(runtime: RuntimeContext, caller: Caller, origin: CallerProcess, request: JoinRequest): Agent {
  const { store, paths } = runtime;
  const requestedName =
    request.as === undefined ? undefined : (resolveAgentName(store, request.as)?.name ?? parseAgentName(request.as));
  const findOrRegister = (): Agent => {
    const conversationId = listConversationIds(origin.env).find((id) => id !== caller.host?.conversationId);
    const current = findCurrentAgent(store, caller, conversationId, request);
    if (current)
      return requestedName && requestedName !== current.name
        ? changeAgentName(runtime, current, requestedName)
        : current;
    const existingAgent = requestedName ? findAgent(store, requestedName) : undefined;
    if (existingAgent && !existingAgent.stoppedAt && existingAgent.deliveryMode === 'pull' && !conversationId)
      return existingAgent;
    assertNameAvailable(existingAgent);
    return registerAgent(store, {
      kind: 'joined',
      name: requestedName ?? generateName(store),
      tag: request.tag || existingAgent?.tag,
      tool: caller.tool ?? 'adhoc',
      deliveryMode: 'pull',
      directory: origin.cwd,
      conversationId,
      pane: request.pane,
      settings: existingAgent?.settings,
    });
  };
  const { name } = runIdempotently(store, request.requestId, () => ({ name: findOrRegister().name }));
  const agent = requireAgent(store, name);
  if (agent.conversationId && agent.kind === 'joined') {
    // Some CLIs are woken through a file in the agent's directory.
    ensurePrivateDirectory(getAgentDirectory(paths, agent));
    markJoined(paths, agent.conversationId);
  }
  return agent;
}

/** Reactivates an agent that was stopped while its process kept running. */
export function rejoinOrphan({ store }: RuntimeContext, nameOrPid: string): Agent {
  const findByPid = (): Agent | undefined =>
    listStoppedAgents(store, -1).find(({ process }) => `${process?.pid}` === nameOrPid);
  const agent = resolveAgentName(store, nameOrPid) ?? findByPid();
  if (agent?.process && isRunning(agent.process)) return store.write(() => reactivateAgent(store, agent));
  throw new HcomError(`no stopped agent '${nameOrPid}' is still running. See: hcom list --stopped`);
}

/** Stores an agent that hcom did not launch, and that is therefore ready immediately. */
export function registerAgent(store: Store, fields: Omit<NewRun, 'createdAt' | 'status' | 'statusAt'>): Agent {
  const now = Date.now();
  const isPullMode = fields.deliveryMode === 'pull';
  const status = { value: isPullMode ? 'inactive' : 'active', context: 'tool:start' } as const;
  const agent = startRun(store, {
    createdAt: now,
    ...fields,
    status,
    statusAt: now,
    readyAt: now,
    stoppedAt: undefined,
  });
  recordJoinEvents(store, agent);
  return agent;
}

function recordJoinEvents(store: Store, agent: Agent): void {
  recordLifecycleEvent(store, agent, 'created', agent.name);
  recordLifecycleEvent(store, agent, 'started', agent.name);
}

/** The agent that the caller is already, or was when this conversation last ran. A stopped one begins a new run. */
function findCurrentAgent(
  store: Store,
  caller: Caller,
  conversationId: string | undefined,
  { pane }: JoinRequest,
): Agent | undefined {
  const known = caller.agent?.kind === 'subagent' ? caller.agent : caller.isNested ? undefined : caller.host;
  if (known) return reactivateAgent(store, findAgentByKey(store, known.key) ?? known);
  const previousAgent = conversationId === undefined ? undefined : findAgentByConversation(store, conversationId);
  if (!previousAgent?.stoppedAt) return previousAgent;
  // The user resumed the conversation outside hcom, so the previous launch and process no longer apply.
  return registerAgent(store, {
    ...previousAgent,
    ...clearedProcessFields,
    kind: 'joined',
    launch: undefined,
    hasInstructions: false,
    deliveryMode: 'pull',
    pane,
  });
}

function reactivateAgent(store: Store, agent: Agent): Agent {
  return agent.stoppedAt ? registerAgent(store, agent) : agent;
}

function changeAgentName({ store, paths }: RuntimeContext, agent: Agent, name: string): Agent {
  assertNameAvailable(findAgent(store, name));
  const renamed = renameAgent(store, agent, name) ?? agent;
  if (areLaunchArgsTrusted(paths, agent)) trustLaunchArgs(paths, renamed);
  // Scripts follow agents by name, so the log shows the previous name as stopped and the new one as started.
  recordStopEvent(store, agent, { by: name, reason: 'renamed' });
  recordJoinEvents(store, renamed);
  return renamed;
}

function assertNameAvailable(existingAgent: Agent | undefined): void {
  const isHookOnly = existingAgent?.deliveryMode === 'hooks' && !existingAgent.process && !existingAgent.stoppedAt;
  if (
    !existingAgent ||
    !(isHookOnly || existingAgent.kind === 'remote' || (existingAgent.process && isRunning(existingAgent.process)))
  )
    return;
  const name = getDisplayName(existingAgent);
  throw new HcomError(
    `${name} is running elsewhere. Choose another name, or end it first: hcom ${isHookOnly ? 'stop' : 'kill'} ${name}`,
  );
}
