import { Backoff } from '../../../lib/async/backoff.ts';
import { getErrorMessage } from '../../../lib/errors.ts';
import type { Environment } from '../../../lib/process/environment.ts';
import type { Agent } from '../../../store/agent-record.ts';
import { findAgentByToken, findLiveRun } from '../../../store/agents.ts';
import { findFirstUnreadId } from '../../../store/deliveries.ts';
import { getCliAdapter } from '../../agents/cli-adapter.ts';
import { buildInstructions, getHints } from '../../agents/instructions.ts';
import { recordMilestone, setWakeBlocker } from '../../agents/transitions.ts';
import { cleanUpAgents } from '../../lifecycle/kill.ts';
import { setStatus } from '../../lifecycle/status.ts';
import { markStopped } from '../../lifecycle/stop.ts';
import { deliverMessages } from '../../messaging/deliver.ts';
import { buildEnvelope } from '../../messaging/envelope.ts';
import type { RuntimeContext } from '../../runtime/runtime-context.ts';
import { waitForCondition } from '../../runtime/wait.ts';
import { wakeText } from '../../wake/decide.ts';
import { isWakeable } from '../../wake/wake-loop.ts';
import type { PrintJob } from './launch-print-mode.ts';
import { TurnRunner } from './turn-runner.ts';

const firstRetryMs = 30_000;
const maxRetryMs = 600_000;
/** The prompt is passed as one argument, which Linux limits to 128 kB. */
const maxPromptLength = 30_000;
/** Never aborted: only a process signal interrupts a wait. */
const signal = new AbortController().signal;

/** Runs a print-mode agent until it is stopped: the first turn, then one turn per wake. */
export async function runPrintModeAgent(runtime: RuntimeContext, job: PrintJob, env: Environment): Promise<void> {
  const agent = findAgentByToken(runtime.store, job.token);
  if (!agent || agent.stoppedAt) return;
  const findLiveAgent = (): Agent | undefined => findLiveRun(runtime.store, agent);
  let stopReason: { reason: string; detail?: string } = { reason: 'timeout' };
  try {
    const turnRunner = await TurnRunner.create(runtime, getCliAdapter(agent), job, env);
    if (turnRunner.hasFirstPrompt) await turnRunner.runFirstTurn();
    else setStatus(runtime.store, agent, { value: 'listening', context: 'ready' });
    await runMessageLoop(runtime, turnRunner, findLiveAgent, env);
  } catch (error) {
    stopReason = { reason: findLiveAgent()?.readyAt ? 'closed' : 'launch_failed', detail: getErrorMessage(error) };
  }
  markStopped(runtime.store, agent, { by: 'hcom', ...stopReason });
  await cleanUpAgents(runtime, [agent]);
}

/** Returns when the agent is stopped, or has been idle for its `timeout`. */
async function runMessageLoop(
  runtime: RuntimeContext,
  turnRunner: TurnRunner,
  findLiveAgent: () => Agent | undefined,
  env: Environment,
): Promise<void> {
  const { store, config } = runtime;
  const backoff = new Backoff({ initialMs: firstRetryMs, maxMs: maxRetryMs });
  let retryAt = 0;
  const findDueAgent = (): Agent | 'stopped' | undefined => {
    const agent = findLiveAgent();
    if (!agent) return 'stopped';
    const hasUnreadMessages = findFirstUnreadId(store, agent.name, { wakingOnly: true }) !== undefined;
    return hasUnreadMessages && isWakeable(agent) && performance.now() >= retryAt ? agent : undefined;
  };
  for (;;) {
    const timeoutMs = config.getNumber('timeout', { env, agent: findLiveAgent() }) * 1000;
    const agent = await waitForCondition(runtime, findDueAgent, { timeoutMs, signal });
    if (agent === undefined || agent === 'stopped') return;
    const oldestUnread = findFirstUnreadId(store, agent.name);
    const failure = await (turnRunner.areHooksOff
      ? runTurnWithMessages(runtime, turnRunner, agent)
      : turnRunner.runNextTurn(wakeText)
    ).then(() => undefined, getErrorMessage);
    // Back off when a turn consumed no message, so that a CLI that cannot start is not restarted in a tight loop.
    const isStuck =
      findFirstUnreadId(store, (findLiveAgent() ?? agent).name) === oldestUnread &&
      (failure !== undefined || !turnRunner.hasJustLostHooks);
    if (!isStuck) backoff.reset();
    retryAt = isStuck ? performance.now() + backoff.takeDelayMs() : 0;
    const detail = failure ?? `see ${agent.launch?.printLog}`;
    setWakeBlocker(store, agent, isStuck ? { kind: 'turn-failed', detail } : undefined);
  }
}

/** Passes unread messages as the prompt when hooks are off. They are marked read once the CLI starts the turn. */
async function runTurnWithMessages(runtime: RuntimeContext, turnRunner: TurnRunner, agent: Agent): Promise<void> {
  let turn: Promise<void> | undefined;
  const instructions = agent.hasInstructions ? '' : `${buildInstructions(runtime, agent)}\n\n`;
  await deliverMessages(runtime.store, agent, {
    pack: (unread) =>
      buildEnvelope(runtime.store, agent, unread, { limit: maxPromptLength, hints: getHints(runtime, agent) }),
    accept: ({ text }) =>
      new Promise((resolve, reject) => {
        turn = turnRunner.runNextTurn(instructions + text, resolve);
        turn.catch(reject);
      }),
  });
  if (turn) recordMilestone(runtime.store, agent, 'instructions-sent');
  await turn;
}
