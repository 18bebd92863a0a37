import { isPidInUse, isRunning } from '../../lib/process/process-table.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findRun, listLiveAgents } from '../../store/agents.ts';
import { captureScreens, getPlainRows } from '../agents/screen-capture.ts';
import { isDaemonInOtherNamespace } from '../runtime/daemon-address.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { isSandboxed } from '../runtime/start-daemon.ts';
import { cleanUpAgents } from './kill.ts';
import { markStopped } from './stop.ts';

/** A launch with no pane after this long counts as abandoned, unless `opener` still runs, as in a large checkout. */
const abandonedLaunchMs = 120_000;
const maxOutputRows = 15;

/**
 * Checks the process, never an inactivity timeout, which a long build or a system suspend would trigger. With
 * `isFullCheck` it is slower, but detects a zombie or a reused pid.
 */
export function hasDied(agent: Agent, isFullCheck: boolean): boolean {
  const { process, status, createdAt, launch } = agent;
  if (process) return isFullCheck ? !isRunning(process) : !isPidInUse(process.pid);
  const isOverdue = status.value === 'launching' && Date.now() - createdAt > abandonedLaunchMs;
  return isOverdue && !(launch?.opener && isRunning(launch.opener));
}

/**
 * Marks stopped the agents that died since the daemon's last check or while none ran. Returns the live agents. In a
 * sandbox every other process appears to have exited, so nothing changes there.
 */
export async function reapDeadAgents(runtime: RuntimeContext, isFullCheck: boolean): Promise<Agent[]> {
  const agents = listLiveAgents(runtime.store);
  const dead = agents.filter((agent) => hasDied(agent, isFullCheck));
  if (dead.length === 0 || isSandboxed(process.env) || isDaemonInOtherNamespace(runtime.paths)) return agents;
  await Promise.all(dead.map((agent) => markAgentDead(runtime, agent)));
  return listLiveAgents(runtime.store);
}

/** Marks a dead agent stopped. One that never became ready is a failed launch, with its last output as the reason. */
export async function markAgentDead(runtime: RuntimeContext, agent: Agent): Promise<void> {
  const detail = agent.readyAt ? undefined : await captureLastOutput(agent);
  const current = findRun(runtime.store, agent);
  // Meanwhile it may have been killed and resumed, or its pane may have opened.
  if (!current || (current.process && !agent.process)) return;
  markStopped(runtime.store, current, { by: 'hcom', reason: getDeathReason(current), detail });
  await cleanUpAgents(runtime, [agent]);
}

/** `lost` means that the agent did not quit and its terminal exited too. `hcom restore` resumes those. */
function getDeathReason({ readyAt, hasQuit, terminalProcess }: Agent): string {
  if (!readyAt) return 'launch_failed';
  return hasQuit || (terminalProcess && isRunning(terminalProcess)) ? 'closed' : 'lost';
}

async function captureLastOutput(agent: Agent): Promise<string> {
  const [capture] = await captureScreens([agent], { scrollback: 50 });
  const rows = capture ? getPlainRows(capture.screen).filter(Boolean).slice(-maxOutputRows) : [];
  return rows.length > 0 ? rows.join('\n') : `${agent.tool} ended before it was ready, and left no output`;
}
