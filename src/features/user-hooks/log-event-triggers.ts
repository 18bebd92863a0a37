import type { Agent } from '../../store/agent-record.ts';
import type { LogEvent } from '../../store/events.ts';
import type { Message } from '../../store/messages.ts';
import { buildAgentFields, type TriggerEvent, type TriggerFields, toTruncatedText } from './trigger-event.ts';
import {
  type ActivityStatistics,
  type Completions,
  findEventError,
  getEventTime,
  mayEndTurn,
} from './turn-statistics.ts';
import type { Trigger } from './user-hook.ts';

/** The agents for which `event` may produce a trigger event. */
export function listAffectedAgents(event: LogEvent): readonly string[] {
  if (isNonSystemMessage(event)) return event.data.delivered_to;
  return mayEndTurn(event) || findEventError(event) || event.data.action === 'stopped' ? [event.instance] : [];
}

export function isNonSystemMessage(event: LogEvent): event is LogEvent & Message {
  return event.type === 'message' && event.data.sender_kind !== 'system';
}

export function listLogTriggerEvents(
  event: LogEvent,
  agent: Agent,
  turnNumber: number,
  completions: Completions,
): TriggerEvent[] {
  const triggerEvents: TriggerEvent[] = [];
  const addTriggerEvent = (trigger: Trigger, fields: Partial<TriggerFields>): void => {
    triggerEvents.push({ trigger, fields: { ...buildAgentFields(agent, turnNumber), ...fields } });
  };
  const toStatisticsFields = ({
    toolCallCount,
    startedAt,
    editedFiles,
  }: ActivityStatistics): Partial<TriggerFields> => ({
    tool_calls: toolCallCount,
    duration_ms: getEventTime(event) - startedAt,
    edited_files: [...editedFiles],
  });
  const { turn, conversation } = completions;
  const error = findEventError(event);
  if (isNonSystemMessage(event)) {
    const { text, from, via, attachments = [] } = event.data;
    const attached_files = attachments.map(({ path }) => path);
    addTriggerEvent('message', { content: toTruncatedText(text), from, via, message_id: event.id, attached_files });
  }
  if (error) addTriggerEvent('error', error);
  if (turn) addTriggerEvent('post_turn', { turn_result: turn.result });
  if (turn) addTriggerEvent('turn_complete', { result_type: turn.result, ...toStatisticsFields(turn) });
  if (event.data.action === 'stopped') {
    addTriggerEvent('session_end', {
      reason: event.data.reason,
      ...(conversation && toStatisticsFields(conversation)),
    });
  }
  return triggerEvents;
}
