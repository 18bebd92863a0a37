import { getPaneStates } from '../../../terminals/index.ts';
import type { Agent, Status } from '../../store/agent-record.ts';
import { turnEndHooksContext } from '../../store/agent-record.ts';
import { findLiveRun, listLiveAgents } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import type { Store } from '../../store/store.ts';
import { captureScreens, type ScreenCapture } from '../agents/screen-capture.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import type { Daemon } from '../runtime/service.ts';
import { hasDied, markAgentDead } from './dead-agents.ts';
import { inferStatusFromScreen, isProgramStarting } from './screen-status.ts';
import { setStatus } from './status.ts';

/** The result of the latest screen capture of an agent. */
interface ScreenObservation {
  readonly screenText: string;
  readonly statusAt: number;
  /** A status correction that the next capture must confirm. */
  readonly pendingStatus?: Status;
  /** Two consecutive captures showed `screenText` and required no correction. */
  readonly isStable: boolean;
}

const tickMs = 250;
const ticksBetweenCaptures = { urgent: 1, working: 4, idle: 10 };
const ticksBetweenFullChecks = 40;
/** A CLI's screen lags behind its hooks. */
const screenLagMs = 800;

/** Periodically checks the status reported by hooks against each agent's process and screen. */
export function startAgentMonitor(daemon: Daemon): void {
  const { runtime } = daemon;
  const observations = new Map<string, ScreenObservation>();
  const runningKeys = new Set<string>();
  let cachedAgents: Agent[] | undefined;
  let tick = 0;
  const listMonitoredAgents = (): Agent[] => {
    cachedAgents ??= listLiveAgents(runtime.store).filter(
      (agent) => agent.kind !== 'remote' && (agent.process || agent.launch),
    );
    return cachedAgents;
  };
  // One unresponsive terminal must not block the checks of the others.
  const runExclusively = (key: string, task: () => Promise<void>): void => {
    if (runningKeys.has(key)) return;
    runningKeys.add(key);
    daemon.runInBackground(() => task().finally(() => runningKeys.delete(key)));
  };

  daemon.onChange(() => {
    cachedAgents = undefined;
  });
  daemon.keepAliveWhile(() => listMonitoredAgents().length > 0);
  daemon.runEvery(tickMs, () => {
    const isFullCheck = tick % ticksBetweenFullChecks === 0;
    if (isFullCheck) cachedAgents = undefined;
    const dueAgentsByServer = new Map<string, Agent[]>();
    for (const agent of listMonitoredAgents()) {
      const isDue = tick % ticksBetweenCaptures[getCapturePriority(runtime, agent, observations.get(agent.name))] === 0;
      if (!isDue && !isFullCheck && tick % ticksBetweenCaptures.working !== 0) continue;
      if (hasDied(agent, isFullCheck)) {
        observations.delete(agent.name);
        runExclusively(agent.name, () => markAgentDead(runtime, agent));
      } else if (agent.pane && isDue) {
        dueAgentsByServer.set(agent.pane.server, [...(dueAgentsByServer.get(agent.pane.server) ?? []), agent]);
      }
    }
    for (const [server, agents] of dueAgentsByServer)
      runExclusively(server, () => inspectScreens(runtime, agents, observations));
    tick++;
  });
}

function getCapturePriority(
  { store }: RuntimeContext,
  agent: Agent,
  observation: ScreenObservation | undefined,
): keyof typeof ticksBetweenCaptures {
  const { value, context } = agent.status;
  if (observation?.pendingStatus || value === 'launching' || context === turnEndHooksContext) return 'urgent';
  if (value === 'listening') return 'idle';
  return findFirstUnreadId(store, agent.name, { wakingOnly: true }) === undefined ? 'working' : 'urgent';
}

async function inspectScreens(
  runtime: RuntimeContext,
  agents: readonly Agent[],
  observations: Map<string, ScreenObservation>,
): Promise<void> {
  const captures = await captureScreens(agents);
  const uncapturedAgents: Agent[] = [];
  for (const [index, agent] of agents.entries()) {
    const capture = captures[index];
    if (capture && capture.screen.inputBlocker !== 'exited')
      observations.set(agent.name, reconcileStatus(runtime, agent, capture, observations.get(agent.name)));
    else uncapturedAgents.push(agent);
  }
  if (uncapturedAgents.length === 0) return;
  // Without a screen, the turn-end hook is the only evidence.
  for (const agent of uncapturedAgents.filter(({ status }) => status.context === turnEndHooksContext))
    setStatusIfUnchanged(runtime.store, agent, { value: 'listening', context: '' });
  const states = await getPaneStates(uncapturedAgents.flatMap((agent) => agent.pane ?? []));
  // A pane also appears gone when only its terminal's socket was deleted, so a known process must have exited too.
  const lost = uncapturedAgents.filter(
    (agent, index) =>
      (states[index] === 'gone' || states[index] === 'exited') && (!agent.process || hasDied(agent, true)),
  );
  await Promise.all(lost.map((agent) => markAgentDead(runtime, agent)));
}

/** Changes the status only if two consecutive captures agree on it, with no status change by a hook in between. */
function reconcileStatus(
  { store }: RuntimeContext,
  agent: Agent,
  capture: ScreenCapture,
  previous: ScreenObservation | undefined,
): ScreenObservation {
  const { statusAt } = agent;
  const screenText = `${capture.screen.title}\n${capture.screen.rows.join('\n')}`;
  const isScreenUnchanged = screenText === previous?.screenText;
  const isSameStatus = previous?.statusAt === statusAt;
  if (isScreenUnchanged && isSameStatus && previous.isStable && agent.readyAt) return previous;
  const now = Date.now();
  const pendingStatus = isProgramStarting(agent, capture, now)
    ? undefined
    : inferStatusFromScreen(agent, capture.parsed, isScreenUnchanged, now);
  const isConfirmed = pendingStatus && isSameStatus && pendingStatus.value === previous.pendingStatus?.value;
  const mayScreenLag = agent.deliveryMode === 'hooks' && agent.readyAt && agent.status.context !== turnEndHooksContext;
  const hasLagElapsed = !mayScreenLag || Math.abs(now - statusAt) > screenLagMs;
  if (!isConfirmed || !hasLagElapsed)
    return { screenText, statusAt, pendingStatus, isStable: isScreenUnchanged && !pendingStatus };
  setStatusIfUnchanged(store, agent, pendingStatus);
  return { screenText, statusAt, isStable: false };
}

/** Does nothing if a hook has changed the status since `agent` was read. */
function setStatusIfUnchanged(store: Store, agent: Agent, status: Status): void {
  store.write(() => {
    if (findLiveRun(store, agent)?.statusAt === agent.statusAt) setStatus(store, agent, status);
  });
}
