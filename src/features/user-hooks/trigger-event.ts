import type { ToolCall } from '../../../hooks/index.ts';
import { truncateText } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { createKeyMapping, type KeyMapping } from '../../store/stored-keys.ts';
import type { Trigger, UserHook } from './user-hook.ts';

/** An occurrence of a trigger, with the fields that hooks receive. */
export interface TriggerEvent {
  readonly trigger: Trigger;
  readonly fields: TriggerFields;
}

/** The property names are part of the hook payload. Each trigger adds its own. */
export interface TriggerFields {
  readonly agent: string;
  readonly working_dir: string;
  readonly tool_name: string;
  /** JSON. */
  readonly tool_args: string;
  readonly tool_kind?: 'shell' | 'edit' | 'other';
  readonly [name: string]: unknown;
}

const maxTextLength = 100_000;

/** Queued jobs store their event as JSON. */
export const triggerEventKeys: KeyMapping<TriggerEvent> = createKeyMapping<TriggerEvent>({ fields: 'facts' });

/** Names that a matcher may use besides the tool's own, so that one matcher works for every CLI. */
const toolAliasesByKind = { shell: ['shell', 'bash'], edit: ['edit', 'write', 'edit_file', 'write_file'], other: [] };

export function buildAgentFields(
  agent: Pick<Agent, 'name' | 'tag' | 'tool' | 'directory' | 'conversationId' | 'model'>,
  turnNumber: number,
): TriggerFields {
  return {
    agent: agent.name,
    tag: agent.tag ?? null,
    cli: agent.tool,
    model_name: agent.model ?? '',
    session_id: agent.conversationId ?? '',
    working_dir: agent.directory,
    turn_number: turnNumber,
    tool_name: '',
    tool_args: '',
  };
}

export function buildToolFields({ id, name, input, command, writes }: ToolCall): Partial<TriggerFields> {
  return {
    tool_name: name,
    tool_args: JSON.stringify(input ?? {}),
    tool_kind: command !== undefined ? 'shell' : writes.length > 0 ? 'edit' : 'other',
    command: command ?? '',
    files: writes,
    call_id: id ?? '',
  };
}

/** Converts a tool result, reply or message to a string of at most `maxTextLength` characters. */
export function toTruncatedText(value: unknown): string {
  return truncateText(typeof value === 'string' ? value : JSON.stringify(value ?? ''), maxTextLength);
}

export function matchesTriggerEvent(userHook: UserHook, { trigger, fields }: TriggerEvent): boolean {
  if (!userHook.isEnabled || !userHook.triggers.includes(trigger)) return false;
  return (
    !fields.tool_kind ||
    [fields.tool_name, ...toolAliasesByKind[fields.tool_kind]].some((name) => userHook.matchesTool(name))
  );
}
