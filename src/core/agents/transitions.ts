// The only module that changes agent records. Each transition names the run that it applies to, computes its changes
// from the record as it is inside the transaction, and does nothing once a later run has replaced that run.
import { randomBytes } from 'node:crypto';
import { isRunning } from '../../lib/process/process-table.ts';
import type { Agent, AgentChanges, AgentRun, Listener, Status } from '../../store/agent-record.ts';
import { renameAgentReferences } from '../../store/agent-references.ts';
import { deleteAgent, deleteAgentsExcept, saveAgent, updateAgent } from '../../store/agent-writes.ts';
import { findAgent, findRun, listAgentsReferringTo } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';

/** A record before it is stored. `privateDirectoryName` is given only where the same CLI process rejoins. */
export type NewRun = Omit<Agent, keyof AgentRun | 'privateDirectoryName'> & Pick<AgentChanges, 'privateDirectoryName'>;

/** The agent metadata reported by one hook call or print mode stream event. An undefined field is left unchanged. */
export type Observation = Pick<
  Agent,
  | 'hookParent'
  | 'conversationId'
  | 'transcriptPath'
  | 'model'
  | 'effort'
  | 'permissionMode'
  | 'contextWindow'
  | 'adapterState'
>;

/** The points in a conversation at which an agent's counters and flags change. */
export type Milestone = keyof typeof changesAtMilestone;

const changesAtMilestone = {
  'session-start': () => ({ hasInstructions: false, hasQuit: undefined }),
  'compact-start': () => ({ hasInstructions: false }),
  'session-end': ({ terminalProcess }) => ({ hasQuit: terminalProcess !== undefined && isRunning(terminalProcess) }),
  'user-prompt': () => ({ continuationCount: undefined, stopGateCount: undefined, chainDepth: undefined }),
  'other-prompt': () => ({ continuationCount: undefined, stopGateCount: undefined }),
  'hcom-tool-call': () => ({ continuationCount: undefined }),
  'other-tool-call': () => ({ continuationCount: undefined, chainDepth: undefined }),
  'turn-continued': ({ continuationCount = 0 }) => ({
    lastStopReason: 'turn-end',
    continuationCount: continuationCount + 1,
  }),
  'turn-end': () => ({ lastStopReason: 'turn-end', continuationCount: undefined }),
  interrupted: () => ({ lastStopReason: 'interrupted' }),
  'turn-failed': () => ({ lastStopReason: 'turn-failed' }),
  'stop-gate': ({ stopGateCount = 0 }) => ({ stopGateCount: stopGateCount + 1 }),
  'instructions-sent': () => ({ hasInstructions: true }),
} satisfies Record<string, (agent: Agent) => AgentChanges>;

/** Begins a run under `fields.name`. An earlier agent of that name keeps its key, and so its unread messages. */
export function startRun(store: Store, fields: NewRun): Agent {
  return store.write(() => {
    const runId = (findAgent(store, fields.name)?.runId ?? 0) + 1;
    const privateDirectoryName = fields.privateDirectoryName ?? randomBytes(4).toString('hex');
    return saveAgent(store, { ...fields, runId, privateDirectoryName, listeners: undefined });
  });
}

/** Undoes `startRun` for a run whose process never started. `previous` is the record that it replaced, if any. */
export function cancelRun(store: Store, run: AgentRun, previous: Agent | undefined): void {
  store.write(() => {
    const agent = findRun(store, run);
    if (agent && previous) saveAgent(store, previous);
    else if (agent) deleteAgent(store, agent.name);
  });
}

export function endRun(store: Store, run: AgentRun, status: Omit<Status, 'value'>): Agent | undefined {
  const now = Date.now();
  return updateLiveRun(store, run, () => ({
    stoppedAt: now,
    status: { value: 'inactive', ...status },
    statusAt: now,
    wakeBlocker: undefined,
    unansweredPrompt: undefined,
  }));
}

/**
 * Renames the agent and every row that refers to it, replacing any other record named `newName`. Leaves a stopped
 * record under the previous name, so that a command which uses that name can report the new one.
 */
export function renameAgent(store: Store, run: AgentRun, newName: string): Agent | undefined {
  return store.write(() => {
    const agent = findRun(store, run);
    if (!agent || agent.name === newName) return agent;
    const { name, tag, tool, directory, createdAt, spawner, device } = agent;
    const replaceName = (other: string | undefined): string | undefined => (other === name ? newName : other);
    deleteAgent(store, newName);
    const renamed = updateAgent(store, agent, { name: newName });
    renameAgentReferences(store, name, newName);
    for (const other of listAgentsReferringTo(store, name)) {
      const subagent = other.subagent?.parent === name ? { ...other.subagent, parent: newName } : other.subagent;
      updateAgent(store, other, {
        spawner: replaceName(other.spawner),
        renamedTo: replaceName(other.renamedTo),
        subagent,
      });
    }
    const now = Date.now();
    startRun(store, {
      ...{ name, tag, tool, directory, createdAt, spawner, stoppedAt: now, statusAt: now, renamedTo: newName },
      kind: device ? 'remote' : 'joined',
      device: device && { id: device.id, isReachable: device.isReachable },
      deliveryMode: 'pull',
      status: { value: 'inactive', context: 'exit:renamed' },
    });
    return renamed;
  });
}

/** Deletes every other agent's record, for a reset. */
export function deleteOtherAgents(store: Store, kept: readonly Agent[]): void {
  deleteAgentsExcept(
    store,
    kept.map(({ name }) => name),
  );
}

/** Sets `readyAt` the first time that the agent is listening or active. */
export function changeStatus(store: Store, run: AgentRun, status: Status): Agent | undefined {
  const now = Date.now();
  const isReady = status.value === 'listening' || status.value === 'active';
  return updateLiveRun(store, run, ({ readyAt }) => ({
    status,
    statusAt: now,
    readyAt: readyAt ?? (isReady ? now : undefined),
  }));
}

/** Records what the CLI's adapter has decided for a launch, or for one turn in print mode. */
export function recordPreparedLaunch(
  store: Store,
  run: AgentRun,
  {
    command,
    ...prepared
  }: Pick<Agent, 'directory' | 'adapterState' | 'conversationId'> & { readonly command?: string },
): void {
  updateRun(store, run, ({ conversationId, launch }) => ({
    ...prepared,
    conversationId: prepared.conversationId ?? conversationId,
    launch: launch && { ...launch, command },
  }));
}

/** Also applies to a run that was stopped while its pane opened, so that `hcom kill` can end its process. */
export function attachPane(
  store: Store,
  run: AgentRun,
  opened: Pick<Agent, 'pane' | 'process' | 'terminalProcess'>,
): Agent | undefined {
  // The launch timeout counts from `statusAt`, and must not include the checkout of a worktree.
  return updateRun(store, run, () => ({ ...opened, statusAt: Date.now() }));
}

export function attachPrintRunner(
  store: Store,
  run: AgentRun,
  { printLog, ...runner }: Pick<Agent, 'directory' | 'process'> & { readonly printLog: string },
): Agent | undefined {
  return updateRun(store, run, ({ launch }) => ({ ...runner, launch: launch && { ...launch, printLog } }));
}

/** Clears `hookParent`, which then shows whether any hook has fired in this turn. */
export function beginPrintTurn(store: Store, run: AgentRun): Agent | undefined {
  return updateRun(store, run, () => ({ hookParent: undefined }));
}

/** Switches a joined agent to delivery through hooks, at its first hook call. */
export function attachHooks(
  store: Store,
  run: AgentRun,
  processes: Pick<Agent, 'process' | 'terminalProcess'> | undefined,
): Agent | undefined {
  return updateLiveRun(store, run, () => ({ deliveryMode: 'hooks', ...processes }));
}

/** Switches to pasting messages, unless a hook has fired by now. */
export function fallBackToPaste(store: Store, run: AgentRun): Agent | undefined {
  return updateLiveRun(store, run, ({ hookParent }) => (hookParent === undefined ? { deliveryMode: 'paste' } : {}));
}

/** With a token the client is the host of its commands, so that the restrictions on agents apply to it. */
export function markMcpClient(store: Store, run: AgentRun, newToken: string): Agent | undefined {
  return updateLiveRun(store, run, ({ token = newToken }) => ({ kind: 'mcp-client', token }));
}

export function recordObservation(store: Store, run: AgentRun, observation: Observation, milestone?: Milestone): void {
  const known = Object.fromEntries(Object.entries(observation).filter(([, value]) => value !== undefined));
  updateLiveRun(store, run, (agent) => ({
    ...known,
    deliveryMode: 'hooks',
    adapterState: observation.adapterState
      ? { ...agent.adapterState, ...observation.adapterState }
      : agent.adapterState,
    ...(milestone && changesAtMilestone[milestone](agent)),
  }));
}

export function recordMilestone(store: Store, run: AgentRun, milestone: Milestone): void {
  updateLiveRun(store, run, changesAtMilestone[milestone]);
}

export function changeDirectory(store: Store, run: AgentRun, directory: string): void {
  updateLiveRun(store, run, () => ({ directory }));
}

export function setWakeBlocker(store: Store, run: AgentRun, wakeBlocker: Agent['wakeBlocker']): void {
  updateLiveRun(store, run, () => ({ wakeBlocker }));
}

/** A dropped prompt replaces the wake blocker as the reason to report, and the instructions in it are injected again. */
export function setUnansweredPrompt(store: Store, run: AgentRun, prompt: Agent['unansweredPrompt']): void {
  updateLiveRun(store, run, ({ hasInstructions }) => ({
    unansweredPrompt: prompt,
    ...(prompt?.droppedBy && { wakeBlocker: undefined, hasInstructions: hasInstructions && !prompt.hasInstructions }),
  }));
}

export function setChainDepth(store: Store, run: AgentRun, chainDepth: number | undefined): void {
  updateRun(store, run, () => ({ chainDepth }));
}

export function pauseAgent(store: Store, run: AgentRun): void {
  updateRun(store, run, () => ({ isPaused: true }));
}

export function unpauseAgent(store: Store, run: AgentRun): void {
  updateRun(store, run, () => ({ isPaused: undefined, chainDepth: undefined }));
}

export function setTag(store: Store, run: AgentRun, tag: string | undefined): void {
  updateRun(store, run, () => ({ tag }));
}

/** An undefined `value` removes the setting. */
export function setAgentSetting(store: Store, run: AgentRun, name: string, value: string | undefined): void {
  updateRun(store, run, ({ settings: { [name]: _previous, ...others } = {} }) => ({
    settings: value === undefined ? others : { ...others, [name]: value },
  }));
}

export function addListener(store: Store, run: AgentRun, listener: Listener): void {
  updateLiveRun(store, run, ({ listeners = [] }) => ({ listeners: [...listeners, listener] }));
}

/** Also removes the listeners whose processes were killed. */
export function removeListener(store: Store, run: AgentRun, listenerId: string): Agent | undefined {
  return updateLiveRun(store, run, ({ listeners = [] }) => ({
    listeners: listeners.filter(({ id, process }) => id !== listenerId && isRunning(process)),
  }));
}

/** Replaces the copy of another device's agent. One that had stopped begins a new run. */
export function saveRemoteAgent(store: Store, fields: Omit<NewRun, 'kind'>): void {
  const previous = findAgent(store, fields.name);
  if (!previous || previous.stoppedAt) startRun(store, { ...fields, kind: 'remote' });
  else
    saveAgent(store, {
      ...fields,
      kind: 'remote',
      runId: previous.runId,
      privateDirectoryName: previous.privateDirectoryName,
    });
}

export function markRemoteAgentUnreachable(store: Store, run: AgentRun): void {
  updateLiveRun(store, run, ({ device }) => ({
    device: device && { ...device, isReachable: false },
    status: { value: 'inactive', context: 'unreachable' },
    statusAt: Date.now(),
  }));
}

function updateLiveRun(store: Store, run: AgentRun, getChanges: (agent: Agent) => AgentChanges): Agent | undefined {
  return updateRun(store, run, (agent) => (agent.stoppedAt ? undefined : getChanges(agent)));
}

/** Returns the resulting record, or undefined if `run` was replaced or `getChanges` refused the transition. */
function updateRun(
  store: Store,
  run: AgentRun,
  getChanges: (agent: Agent) => AgentChanges | undefined,
): Agent | undefined {
  const agent = findRun(store, run);
  const changes = agent && getChanges(agent);
  if (!changes) return undefined;
  // Every commit wakes all waiting processes, so a transition that changes nothing opens no transaction.
  if (!hasDifference(agent, changes)) return agent;
  return store.isInTransaction
    ? updateAgent(store, agent, changes)
    : store.write(() => updateRun(store, run, getChanges));
}

function hasDifference(agent: Agent, changes: AgentChanges): boolean {
  const fields = Object.keys(changes) as (keyof AgentChanges)[];
  return fields.some(
    (field) => changes[field] !== agent[field] && JSON.stringify(changes[field]) !== JSON.stringify(agent[field]),
  );
}
