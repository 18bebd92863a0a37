import { userName } from '../../core/agents/names.ts';
import { shouldInjectInstructions } from '../../core/hook-calls/inject-instructions.ts';
import { isUserPrompt } from '../../core/hook-calls/record-hook-event.ts';
import type { HookCall } from '../../core/hook-calls/step.ts';
import {
  buildAgentFields,
  buildToolFields,
  type TriggerEvent,
  type TriggerFields,
  toTruncatedText,
} from './trigger-event.ts';
import { type TurnTracker, TurnTrackerRegistry } from './turn-statistics.ts';
import type { Trigger } from './user-hook.ts';

type TriggerEntry = readonly [Trigger, Partial<TriggerFields>?];

const trackers = new TurnTrackerRegistry();

/**
 * The trigger events of one hook call. Turn ends and agent stops come from the log, since a CLI may not report them.
 */
export function listHookCallTriggerEvents(hook: HookCall): TriggerEvent[] {
  const { runtime, agent, event } = hook;
  const tracker = trackers.getOrCreate(agent.name).catchUp(runtime.store, agent.name);
  const turn =
    event.kind === 'session-start' && event.source !== 'compact' ? 0 : tracker.turnCount + Number(!tracker.isInTurn);
  const currentAgent = {
    ...agent,
    conversationId: event.conversationId ?? agent.conversationId,
    directory: event.directory ?? agent.directory,
    model: event.model ?? agent.model,
  };
  const commonFields = { ...buildAgentFields(currentAgent, turn), subagent: event.subagent?.id };
  const entries: TriggerEntry[] = [
    ...(shouldInjectInstructions(hook) ? [['system_prompt'] as const] : []),
    ...listTriggerEntries(hook, tracker),
  ];
  return entries.map(([trigger, fields]) => ({ trigger, fields: { ...commonFields, ...fields } }));
}

function listTriggerEntries({ agent, event }: HookCall, tracker: TurnTracker): TriggerEntry[] {
  switch (event.kind) {
    case 'session-start': {
      if (event.source === 'compact') return [];
      const start: TriggerEntry = ['session_start', { source: event.source }];
      if (!agent.hasInstructions || agent.conversationId === event.conversationId) return [start];
      return [
        ['session_end', { session_id: agent.conversationId, turn_number: tracker.turnCount, reason: 'clear' }],
        start,
      ];
    }
    case 'prompt': {
      const start: TriggerEntry[] = tracker.isInTurn ? [] : [['turn_start']];
      if (!isUserPrompt(event)) return start;
      const message = { content: toTruncatedText(event.text), from: userName, attached_files: [] };
      return [['user_prompt_submit', { prompt: event.text }], ['message', message], ...start];
    }
    case 'tool-start':
      return (['tool_call_start', 'pre_tool'] as const).map((trigger) => [trigger, buildToolFields(event.call)]);
    case 'tool-end':
      return event.results.map(({ call, output, isError, durationMs }) => {
        const duration_ms = durationMs ?? (tracker.lastToolAt && Date.now() - tracker.lastToolAt);
        return [
          'post_tool',
          { ...buildToolFields(call), result: toTruncatedText(output), success: !isError, duration_ms },
        ];
      });
    case 'turn-end':
      return event.reply ? [['model_response', { response: toTruncatedText(event.reply) }]] : [];
    default:
      return [];
  }
}
