import { setTimeout as sleep } from 'node:timers/promises';
import type { WakePlan, WakeRoute } from '../../../hooks/index.ts';
import { Backoff } from '../../lib/async/backoff.ts';
import { type Agent, usageLimitContext } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import { getCliAdapter } from '../agents/cli-adapter.ts';
import { captureScreens, type ScreenCapture } from '../agents/screen-capture.ts';
import { fallBackToPaste, setWakeBlocker } from '../agents/transitions.ts';
import { wouldRepeatDroppedPrompt } from '../messaging/unanswered-prompt.ts';
import { logError } from '../runtime/log.ts';
import { getAgentDirectory } from '../runtime/paths.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { waitForCondition } from '../runtime/wait.ts';
import { decideWake, type WakeDecision, wakeText } from './decide.ts';
import { pasteMessages, typeWake } from './typing.ts';

type WakeAttempt = Pick<WakeRoute, 'name' | 'timeoutMs'>;

const typedWakeTimeoutMs = 10_000;
/** Short, because while a draft blocks typing, the route that failed is the only one available. */
const firstRetryMs = 3000;
const maxRetryMs = 600_000;
/** No event signals the end of a usage limit, so the wake is retried at this interval. */
const usageLimitRetryMs = 600_000;
const pauseMs = { wait: 40, blocked: 400 };

export function isWakeable({ status, statusAt, isPaused, stoppedAt }: Agent, now = Date.now()): boolean {
  if (isPaused || stoppedAt) return false;
  return status.value === 'listening' || (status.context === usageLimitContext && now - statusAt > usageLimitRetryMs);
}

/** Wakes `target`, with at most one outstanding wake, until its oldest unread message changes. */
export async function runWakeLoop(runtime: RuntimeContext, target: Agent, signal: AbortSignal): Promise<void> {
  const { store } = runtime;
  const oldestUnreadId = findFirstUnreadId(store, target.name);
  const findWaitingAgent = (): Agent | undefined => {
    const agent = findLiveRun(store, target);
    return agent && findFirstUnreadId(store, agent.name) === oldestUnreadId ? agent : undefined;
  };
  const isDone = (): boolean => findWaitingAgent() === undefined;
  const findWakeableAgent = (): Agent | 'done' | undefined => {
    const agent = findWaitingAgent();
    if (!agent) return 'done';
    if (!wouldRepeatDroppedPrompt(store, agent)) return isWakeable(agent) ? agent : undefined;
    // An attempt that was under way when the prompt was dropped may have recorded a blocker since.
    setWakeBlocker(store, agent, undefined);
    return undefined;
  };
  const failedRoutes = new Set<string>();
  const backoff = new Backoff({ initialMs: firstRetryMs, maxMs: maxRetryMs });
  let retryDelayMs = backoff.takeDelayMs();
  let retryAt = Number.POSITIVE_INFINITY;
  let blockedSince: number | undefined;

  while (oldestUnreadId !== undefined) {
    const agent = await waitForCondition(runtime, findWakeableAgent, { timeoutMs: Number.POSITIVE_INFINITY, signal });
    if (agent === 'done' || !agent) break;
    if (performance.now() > retryAt) {
      failedRoutes.clear();
      retryAt = Number.POSITIVE_INFINITY;
      retryDelayMs = backoff.takeDelayMs();
    }
    const plan = getWakePlan(runtime, agent);
    const inputs = { plan, failedRoutes, blockedMs: performance.now() - (blockedSince ?? performance.now()) };
    let capture: ScreenCapture | undefined;
    let decision = decideWake({ ...inputs, capture: 'not-captured' });
    if (decision.action === 'capture') {
      [capture] = await captureScreens([agent]);
      if (isDone()) break;
      decision = decideWake({ ...inputs, capture });
    }
    // Waking through a route that needs no typing does not clear the recorded typing blocker.
    if (decision.action !== 'use-route')
      setWakeBlocker(store, agent, decision.action === 'blocked' ? decision.wakeBlocker : undefined);
    blockedSince = decision.action === 'blocked' ? (blockedSince ?? performance.now()) : undefined;
    const attempt = await executeWakeDecision(runtime, agent, decision, plan, capture);
    if (!attempt) {
      await sleep(decision.action === 'wait' ? pauseMs.wait : pauseMs.blocked, undefined, { signal });
    } else if (
      !(await waitForCondition(runtime, () => isDone() || undefined, { timeoutMs: attempt.timeoutMs, signal }))
    ) {
      retryAt = performance.now() + retryDelayMs;
      recordFailedAttempt(runtime, agent, attempt, failedRoutes);
    }
  }
  setWakeBlocker(store, target, undefined);
}

function getWakePlan({ paths }: RuntimeContext, agent: Agent): WakePlan {
  const { adapterState = {}, conversationId, lastStopReason } = agent;
  const plan = getCliAdapter(agent).getWakePlan({
    adapterState,
    conversationId,
    lastStopReason,
    agentDirectory: getAgentDirectory(paths, agent),
  });
  return agent.deliveryMode === 'paste' ? { ...plan, routes: ['typing'], limitation: undefined } : plan;
}

/** Returns the outstanding wake attempt, or undefined if none was made. */
async function executeWakeDecision(
  runtime: RuntimeContext,
  agent: Agent,
  decision: WakeDecision,
  plan: WakePlan,
  capture: ScreenCapture | undefined,
): Promise<WakeAttempt | undefined> {
  if (decision.action === 'use-route') {
    try {
      await decision.route.wake(wakeText);
      return decision.route;
    } catch (error) {
      logError(runtime.paths, `waking ${agent.name} by ${decision.route.name}`, error);
      return { name: decision.route.name, timeoutMs: 0 };
    }
  }
  if (decision.action !== 'type' || !capture) return undefined;
  const typingResult = await (agent.deliveryMode === 'paste'
    ? pasteMessages(runtime, agent, plan)
    : typeWake(agent, capture, plan));
  return typingResult === 'blocked'
    ? undefined
    : { name: 'typing', timeoutMs: typingResult === 'submitted' ? typedWakeTimeoutMs : 0 };
}

function recordFailedAttempt(
  { store }: RuntimeContext,
  agent: Agent,
  attempt: WakeAttempt,
  failedRoutes: Set<string>,
): void {
  const wasSubmitted = attempt.name === 'typing' && attempt.timeoutMs > 0;
  // If no hook has ever fired, the CLI's hooks are disabled: messages are pasted until one does.
  const areHooksOff =
    wasSubmitted && agent.deliveryMode === 'hooks' && fallBackToPaste(store, agent)?.deliveryMode === 'paste';
  if (!areHooksOff) failedRoutes.add(attempt.name);
}
