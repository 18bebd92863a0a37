import type { HookAnswer, HookEvent, ToolCall } from '../../../hooks/index.ts';
import { resolveRealPath } from '../../lib/fs/real-path.ts';
import { type Status, turnEndHooksContext, usageLimitContext } from '../../store/agent-record.ts';
import type { Message } from '../../store/messages.ts';
import { userName } from '../agents/names.ts';
import type { Milestone, Observation } from '../agents/transitions.ts';
import { recordObservation } from '../agents/transitions.ts';
import { logStatus, setStatus } from '../lifecycle/status.ts';
import { markStopped } from '../lifecycle/stop.ts';
import { unpauseAgents } from '../messaging/loop-breaker.ts';
import { recordPromptContext } from '../messaging/unanswered-prompt.ts';
import { wakeText } from '../wake/decide.ts';
import { shouldInjectInstructions } from './inject-instructions.ts';
import type { HookCall } from './step.ts';

/** Updates the agent's record and status from a hook event, the `answer` to it and the `messages` being delivered. */
export function recordHookEvent(hook: HookCall, answer: HookAnswer, messages: readonly Message[]): void {
  const { runtime, agent, event } = hook;
  const { store } = runtime;
  // The session-end event of a previous conversation can arrive after the session-start of the next.
  if (event.kind === 'session-end' && agent.conversationId && event.conversationId !== agent.conversationId) return;
  const status = getNextStatus(hook, answer, messages);
  const writes = event.kind === 'tool-start' && !answer.refusal ? event.call.writes : [];
  const files = writes.length > 0 ? writes.map((path) => resolveRealPath(path)) : undefined;
  if (event.subagent && event.kind !== 'approval') {
    if (status && event.kind === 'tool-start') logStatus(store, agent, status, { files, subagent: event.subagent.id });
    return;
  }
  const recordCall = (): void => {
    if (!event.subagent) recordObservation(store, agent, toObservation(hook), toMilestone(event, answer));
    // In print mode the runner repeats a failed turn itself.
    if (event.kind === 'prompt' && !answer.refusal && agent.kind !== 'print') {
      recordPromptContext(store, agent, {
        messageIds: messages.map(({ id }) => id),
        hasInstructions: shouldInjectInstructions(hook),
        conversationId: event.conversationId,
        isDroppedAfter: (event.isDroppedAfter ?? []).flatMap((ending) =>
          ending !== 'repeated-failure' ? ending : agent.lastStopReason === 'turn-failed' ? 'turn-failed' : [],
        ),
      });
    }
    if (status) setStatus(store, agent, status, files);
  };
  if (status) store.write(recordCall);
  else recordCall();
  // A self-joined agent's hooks are bound to one conversation, and an idle subagent cannot be woken.
  const hasSessionEnded =
    event.kind === 'session-end' && (agent.kind === 'joined' || (event.isFinal && !agent.process));
  if (hasSessionEnded || (agent.kind === 'subagent' && status?.value === 'listening')) {
    markStopped(store, agent, { by: agent.name, reason: 'closed' });
  }
}

/** A prompt from the user unpauses the agent, so that its messages are delivered with that prompt. */
export function unpauseOnUserPrompt({ runtime, agent, event }: HookCall): undefined {
  if (agent.isPaused && isUserPrompt(event)) runtime.store.write(() => unpauseAgents(runtime.store, [agent], userName));
}

function getNextStatus(
  { agent, event, cli }: HookCall,
  answer: HookAnswer,
  messages: readonly Message[],
): Status | undefined {
  const deliveryStatus: Status | undefined = messages[0] && {
    value: 'active',
    context: `deliver:${messages[0].data.from}`,
  };
  switch (event.kind) {
    case 'session-start':
      if (event.source === 'compact') return undefined;
      return { value: cli.hooks?.startsAtLaunch ? 'listening' : 'active', context: 'start' };
    case 'prompt':
      if (answer.refusal) return undefined;
      return (!isUserPrompt(event) && deliveryStatus) || { value: 'active', context: 'prompt', detail: event.text };
    case 'tool-start':
      return {
        value: 'active',
        context: `${answer.refusal ? 'denied' : 'tool'}:${event.call.name}`,
        detail: getToolCallDetail(event.call),
      };
    case 'tool-end':
      if (deliveryStatus || agent.status.value === 'active') return deliveryStatus;
      return { value: 'active', context: `approved:${event.results[0]?.call.name ?? ''}` };
    case 'approval':
      if (event.isQuestion) return { value: 'blocked', context: 'question', detail: 'a question for you' };
      return {
        value: 'blocked',
        context: 'approval',
        detail: event.call ? (getToolCallDetail(event.call) ?? event.call.name) : 'a tool call',
      };
    case 'turn-end':
      if (deliveryStatus || answer.context) return deliveryStatus ?? { value: 'active', context: 'continued' };
      // No hook reports the result of the user's own hooks, so the monitor decides from the screen.
      return agent.kind === 'launched' && agent.pane && cli.mayHaveTurnEndHooks?.(agent.adapterState ?? {})
        ? { value: 'active', context: turnEndHooksContext }
        : { value: 'listening', context: '' };
    case 'interrupted':
      return { value: 'listening', context: 'interrupted' };
    case 'turn-failed':
      return event.isUsageLimit
        ? { value: 'blocked', context: usageLimitContext, detail: event.error }
        : { value: 'listening', context: 'error', detail: event.error };
    default:
      return undefined;
  }
}

function toObservation({ event, origin, isFromStream }: HookCall): Observation {
  const { conversationId, transcriptPath, model, effort, permissionMode, contextWindow } = event;
  const hookParent = isFromStream ? undefined : origin.parentPid;
  return {
    hookParent,
    conversationId,
    transcriptPath,
    model,
    effort,
    permissionMode,
    contextWindow,
    adapterState: event.adapterState,
  };
}

function toMilestone(event: HookEvent, answer: HookAnswer): Milestone | undefined {
  switch (event.kind) {
    case 'prompt':
      return isUserPrompt(event) ? 'user-prompt' : 'other-prompt';
    case 'tool-start':
      return isNonHcomToolCall(event.call) ? 'other-tool-call' : 'hcom-tool-call';
    case 'turn-end':
      return answer.context ? 'turn-continued' : 'turn-end';
    case 'session-start':
    case 'session-end':
    case 'compact-start':
    case 'interrupted':
    case 'turn-failed':
      return event.kind;
    default:
      return undefined;
  }
}

export function isUserPrompt(event: HookEvent): boolean {
  return event.kind === 'prompt' && event.isFromUser && event.text.trim() !== wakeText;
}

/** Anything but talking to the team. */
function isNonHcomToolCall({ name, command }: ToolCall): boolean {
  return !name.includes('hcom') && !/^\s*(?:\S*\/)?hcom['"]?\s/.test(command ?? '');
}

function getToolCallDetail({ command, writes }: ToolCall): string | undefined {
  return writes[0] ?? command;
}
