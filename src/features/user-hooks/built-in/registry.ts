import { formatAge, formatCount } from '../../../lib/text/format.ts';
import type { LogEvent } from '../../../store/events.ts';
import {
  type ActivityStatistics,
  type Completions,
  findEventError,
  findEventToolName,
  getEventTime,
  mayEndConversation,
  mayEndTurn,
} from '../turn-statistics.ts';
import type { Trigger } from '../user-hook.ts';
import { checkpointHookName } from './checkpoint.ts';
import { secretWarningHookName } from './secrets.ts';

export interface BuiltInHook {
  readonly name: string;
  readonly description: string;
  readonly triggers: readonly Trigger[];
  /** For a hook that only logs: its entry for `event`. Computed when the log is read, so it never delays an agent. */
  readonly formatLogEntry?: (event: LogEvent, getCompletions: (event: LogEvent) => Completions) => string | undefined;
}

export const builtInHooks: readonly BuiltInHook[] = [
  {
    name: 'tool-audit',
    description: 'Records each tool call',
    triggers: ['tool_call_start'],
    formatLogEntry(event) {
      const { context, detail = '' } = event.data;
      return findEventToolName(event) && `${String(context).replace('tool:', '')} ${detail}`.trimEnd();
    },
  },
  {
    name: 'turn-stats',
    description: "Records each turn's length, tool calls and edits",
    triggers: ['turn_complete'],
    formatLogEntry(event, getCompletions) {
      const turn = mayEndTurn(event) ? getCompletions(event).turn : undefined;
      return turn && `turn ${turn.number} ${turn.result}: ${formatSummary(turn, event)}`;
    },
  },
  {
    name: 'session-summary',
    description: 'Sums up each conversation at its end',
    triggers: ['session_end'],
    formatLogEntry(event, getCompletions) {
      const conversation = mayEndConversation(event) ? getCompletions(event).conversation : undefined;
      return conversation && `${formatCount(conversation.turnCount, 'turn')}, ${formatSummary(conversation, event)}`;
    },
  },
  {
    name: 'error-report',
    description: 'Records failed turns and launches',
    triggers: ['error'],
    formatLogEntry: (event) => Object.values(findEventError(event) ?? {}).join(': '),
  },
  {
    name: secretWarningHookName,
    description: 'Warns of a reply or message that seems to hold a secret',
    triggers: ['model_response', 'message'],
  },
  {
    name: checkpointHookName,
    description: 'Makes a git checkpoint every checkpoint_turns turns',
    triggers: ['turn_complete'],
  },
];

function formatSummary({ toolCallCount, editedFiles, startedAt }: ActivityStatistics, endEvent: LogEvent): string {
  return `${formatCount(toolCallCount, 'tool call')}, ${formatCount(editedFiles.size, 'file')} edited, ${formatAge(getEventTime(endEvent) - startedAt)}`;
}
