import type { AgentCli, HookAnswer, HookReply } from '../../../hooks/index.ts';
import { findLiveRun } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import type { Message } from '../../store/messages.ts';
import type { CallerProcess } from '../agents/caller.ts';
import { getHints } from '../agents/instructions.ts';
import { recordMilestone } from '../agents/transitions.ts';
import { deliverMessages } from '../messaging/deliver.ts';
import { buildEnvelope, formatPaneNotice } from '../messaging/envelope.ts';
import { logError } from '../runtime/log.ts';
import { getAgentDirectory } from '../runtime/paths.ts';
import type { RuntimeContext } from '../runtime/runtime-context.ts';
import { shouldInjectInstructions } from './inject-instructions.ts';
import { recordHookEvent } from './record-hook-event.ts';
import { resolveHookAgent } from './resolve-agent.ts';
import type { HookStep } from './step.ts';
import { type HookCall, mergeAnswers } from './step.ts';
import { attributeToSubagent } from './subagents.ts';

/** Resolves once the reply has been written to the CLI. */
type Respond = (reply: HookReply) => Promise<void>;

/** CLIs ignore a turn-end hook that continues the turn too often. After this many, a wake delivers the rest. */
const maxContinuations = 6;
const minMessageContextLength = 1000;

/** Handles one hook call: runs `steps`, adds the unread messages that fit in the reply, and records the event. */
export async function handleHook(
  runtime: RuntimeContext,
  cli: AgentCli,
  payload: unknown,
  origin: CallerProcess,
  respond: Respond,
  steps: readonly HookStep[],
): Promise<void> {
  const protocol = cli.hooks;
  const parsed = protocol?.parse(payload, origin.env);
  const hookAgent = parsed && resolveHookAgent(runtime.store, cli, parsed, origin);
  if (!protocol || !parsed || !hookAgent) return;
  const { answer, hook, hasEnded } = await runHookSteps(
    attributeToSubagent({ runtime, cli, agent: hookAgent, event: parsed, origin }),
    steps,
  );
  const { agent, event } = hook;
  if (hasEnded) return respond(protocol.reply(event, answer, getAgentDirectory(runtime.paths, agent)));
  const finish = async (finalAnswer: HookAnswer, messages: readonly Message[]): Promise<void> => {
    // The event is recorded while the reply is in flight, so the CLI does not wait for the write. Its next hook does.
    const responding = respond(protocol.reply(event, finalAnswer, getAgentDirectory(runtime.paths, agent)));
    try {
      recordHookEvent(hook, finalAnswer, messages);
    } finally {
      await responding;
    }
    if (shouldInjectInstructions(hook) && !finalAnswer.refusal)
      recordMilestone(runtime.store, agent, 'instructions-sent');
  };
  // A turn-end reply has a lower context limit than the wake prompt that would follow it.
  const canTruncate = event.kind !== 'turn-end';
  const limit = event.contextLimit - (answer.context ? answer.context.length + 2 : 0);
  const batch =
    limit >= minMessageContextLength && !answer.refusal && canDeliverMessages(hook)
      ? await deliverMessages(runtime.store, agent, {
          pack: (unread) =>
            buildEnvelope(runtime.store, agent, unread, { limit, hints: getHints(runtime, agent), canTruncate }),
          accept: ({ text, messages }) =>
            finish(
              mergeAnswers(answer, { context: text, notice: formatPaneNotice(runtime.store, messages) }),
              messages,
            ),
        })
      : undefined;
  if (!batch) await finish(answer, []);
}

/** Runs `steps` in order. Returns the call with its agent's current record, and whether the run ended during a step. */
async function runHookSteps(
  initial: HookCall,
  steps: readonly HookStep[],
): Promise<{ answer: HookAnswer; hook: HookCall; hasEnded?: boolean }> {
  let hook = initial;
  let answer: HookAnswer = {};
  for (const step of steps) {
    let isAsync = false;
    try {
      const pending = step(hook);
      isAsync = pending instanceof Promise;
      const stepAnswer = pending instanceof Promise ? await pending : pending;
      if (stepAnswer) answer = mergeAnswers(answer, stepAnswer);
    } catch (error) {
      // An error in one feature must not prevent the delivery of messages.
      logError(hook.runtime.paths, step.name, error);
    }
    // A user hook can take minutes, during which the agent may be renamed, or killed and resumed.
    const agent = isAsync ? findLiveRun(hook.runtime.store, hook.agent) : hook.agent;
    if (!agent) return { answer, hook, hasEnded: true };
    if (agent !== hook.agent) hook = { ...hook, agent };
    if (answer.refusal) break;
  }
  return { answer, hook };
}

function canDeliverMessages({ runtime, agent, event }: HookCall): boolean {
  if (event.subagent) return false;
  if (event.kind !== 'turn-end') return event.kind === 'prompt' || event.kind === 'tool-end';
  if ((agent.continuationCount ?? 0) >= maxContinuations) return false;
  return findFirstUnreadId(runtime.store, agent.name, { wakingOnly: true }) !== undefined;
}
