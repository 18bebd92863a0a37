import type { HookAnswer } from '../../../hooks/index.ts';
import { type HookCall, mergeAnswers } from '../../core/hook-calls/step.ts';
import { truncateText } from '../../lib/text/format.ts';
import { listHookCallTriggerEvents } from './hook-call-triggers.ts';
import { createFailedHookResult, tryParseJsonObject, type UserHookResult } from './hook-result.ts';
import { loadUserHooks } from './load-hooks.ts';
import { enqueueHookJobs, isBlockingHook } from './queue.ts';
import { formatHookResult, reportHookResult } from './reports.ts';
import { runUserHook } from './run-hook.ts';
import { buildToolFields, matchesTriggerEvent, type TriggerEvent } from './trigger-event.ts';
import type { UserHook, UserHookFile } from './user-hook.ts';

/** The part of a CLI's context limit that is reserved for hcom's own instructions, in characters. */
const reservedContextLength = 3000;

/** A CLI times out a hook call after 600 s, and then runs the tool regardless of `on_error`. */
const maxWaitMs = 590_000;

/** By agent name, the load errors already shown in its pane. */
const reportedLoadErrors = new Map<string, readonly string[]>();

/** Queues the non-blocking hooks, runs the blocking ones in order, and merges their results. */
export async function runBlockingHooks(hook: HookCall, files: readonly UserHookFile[]): Promise<HookAnswer> {
  const deadline = performance.now() + maxWaitMs;
  const { userHooks, errors } = await loadUserHooks(hook.runtime.paths, files);
  const triggerEvents = userHooks.length > 0 ? listHookCallTriggerEvents(hook) : [];
  enqueueHookJobs(hook.runtime.store, userHooks, triggerEvents);
  let answer: HookAnswer = { notice: reportNewLoadErrors(hook, errors) };
  for (const triggerEvent of triggerEvents) {
    for (const userHook of userHooks.filter(
      (userHook) => isBlockingHook(userHook, triggerEvent.trigger) && matchesTriggerEvent(userHook, triggerEvent),
    )) {
      const hookResult = await runUserHook(
        hook.runtime,
        capTimeout(deadline, userHook),
        withModifiedInput(hook, triggerEvent, answer.input),
      );
      const hookAnswer = toHookAnswer(hook, userHook, triggerEvent, hookResult);
      answer = { ...mergeAnswers(answer, hookAnswer), input: hookAnswer.input ?? answer.input };
      if (answer.refusal) return answer;
    }
  }
  return truncateContext(hook, answer);
}

function capTimeout(deadline: number, userHook: UserHook): UserHook {
  const attemptCount = userHook.kind === 'webhook' ? userHook.retries + 1 : 1;
  const attemptTimeoutMs = Math.max(1, Math.floor((deadline - performance.now()) / attemptCount));
  return { ...userHook, timeoutMs: Math.min(userHook.timeoutMs, attemptTimeoutMs) };
}

function toHookAnswer(
  { runtime, agent }: HookCall,
  userHook: UserHook,
  { trigger }: TriggerEvent,
  hookResult: UserHookResult,
): HookAnswer {
  const { result, text } = hookResult;
  const isForModel = trigger !== 'pre_tool' && (result === 'ok' || result === 'modify');
  if (isForModel) return { context: text };
  if (result === 'ok') return {};
  const notice = reportHookResult(runtime.store, agent.name, userHook.name, hookResult);
  if (result === 'modify') return { input: tryParseJsonObject(text), notice };
  const isRefusal = result === 'deny' || (result === 'failed' && userHook.deniesOnError);
  return isRefusal && trigger !== 'system_prompt' ? { refusal: notice } : { notice };
}

/** Applies the `input` from earlier `modify` results, so that each hook sees the modified tool call. */
function withModifiedInput({ event }: HookCall, triggerEvent: TriggerEvent, input: unknown): TriggerEvent {
  if (input === undefined || event.kind !== 'tool-start') return triggerEvent;
  const { call } = event;
  const modifiedCommand = (input as { command?: unknown }).command;
  const command = call.command !== undefined && typeof modifiedCommand === 'string' ? modifiedCommand : call.command;
  return { ...triggerEvent, fields: { ...triggerEvent.fields, ...buildToolFields({ ...call, input, command }) } };
}

/** A CLI withholds the whole context from the model if it exceeds `contextLimit`. */
function truncateContext({ event }: HookCall, answer: HookAnswer): HookAnswer {
  const maxLength = Math.max(0, event.contextLimit - reservedContextLength);
  if (!answer.context || answer.context.length <= maxLength) return answer;
  const notice = formatHookResult('system_prompt', {
    result: 'warning',
    text: `the hooks' text was truncated to ${maxLength} characters`,
  });
  return mergeAnswers({ ...answer, context: truncateText(answer.context, maxLength) }, { notice });
}

/** Reports each load error once per agent, so that a hook is never skipped silently. */
function reportNewLoadErrors({ runtime, agent, event }: HookCall, errors: readonly string[]): string | undefined {
  if (event.kind !== 'prompt' && event.kind !== 'tool-start') return undefined;
  const reported = reportedLoadErrors.get(agent.name) ?? [];
  reportedLoadErrors.set(agent.name, errors);
  const newErrors = errors.filter((errorMessage) => !reported.includes(errorMessage));
  return (
    newErrors
      .map((errorMessage) =>
        reportHookResult(runtime.store, agent.name, 'loading', createFailedHookResult(errorMessage)),
      )
      .join('\n') || undefined
  );
}
