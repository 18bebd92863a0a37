// The payload of a trigger event for each kind of user hook. The formats are AtomCode's.
import { truncateText } from '../../lib/text/format.ts';
import type { TriggerEvent } from './trigger-event.ts';
import { type Trigger, type Webhook, webhookEventNames } from './user-hook.ts';

const commandEvents: Partial<Record<Trigger, string>> = { pre_tool: 'pre_tool_use', post_tool: 'post_tool_use' };
/** Linux limits one environment variable to 128 kB. */
const maxVariableBytes = 100_000;
const truncatedTextLength = 2000;

export function buildScriptPayload(triggerEvent: TriggerEvent): object {
  return { trigger: triggerEvent.trigger, ...triggerEvent.fields, ...buildContextGroups(triggerEvent) };
}

export function buildWebhookPayload({ name }: Webhook, triggerEvent: TriggerEvent): object {
  const { trigger, fields } = triggerEvent;
  return {
    hook_name: name,
    trigger,
    event: webhookEventNames[trigger],
    context: fields,
    ...buildContextGroups(triggerEvent),
  };
}

/** A receiver can deduplicate events by `id`. */
export function buildBatchPayload(
  webhook: Webhook,
  queued: readonly { readonly id: number; readonly queuedAt: number; readonly triggerEvent: TriggerEvent }[],
): object {
  const events = queued.map(({ id, queuedAt, triggerEvent }) => ({
    id,
    timestamp_ms: queuedAt,
    ...buildWebhookPayload(webhook, triggerEvent),
  }));
  return { events };
}

export function buildCommandPayload({ trigger, fields }: TriggerEvent): { event: string } & Record<string, unknown> {
  const event = commandEvents[trigger] ?? trigger;
  const input: unknown = fields.tool_args ? JSON.parse(fields.tool_args) : null;
  const { result, success, ...otherFields } = fields;
  return {
    ...otherFields,
    event,
    hook_event_name: event.replace(/(?:^|_)(.)/g, (_, initial: string) => initial.toUpperCase()),
    cwd: fields.working_dir,
    tool_args: input,
    tool_input: input,
    tool_result: result,
    tool_success: success,
  };
}

export function buildCommandVariables(triggerEvent: TriggerEvent, directory: string): Record<string, string> {
  const payload = buildCommandPayload(triggerEvent);
  const variables = {
    HOOK_EVENT: payload.event,
    TOOL_NAME: triggerEvent.fields.tool_name,
    HOOK_CONTEXT: serializeForEnvironment(payload),
    PROJECT_DIR: directory,
  };
  const entries = Object.entries(variables);
  return Object.fromEntries(
    ['HCOM_', 'ATOMCODE_'].flatMap((prefix) => entries.map(([name, value]) => [prefix + name, value])),
  );
}

function buildContextGroups({ trigger, fields }: TriggerEvent): object {
  const { tool_name, tool_args, result, success, duration_ms, response, turn_result, ...otherFields } = fields;
  const hook_context = { tool_name, tool_args, ...otherFields };
  if (trigger === 'post_turn') return { hook_context, turn_result };
  if (trigger === 'model_response') return { turn_context: hook_context, response };
  if (trigger !== 'post_tool') return {};
  return { hook_context, result_context: { tool_name, tool_args, result, success, duration_ms } };
}

/** JSON within `maxVariableBytes`: the full payload, else with truncated strings, else only the event and tool name. */
function serializeForEnvironment(payload: Record<string, unknown>): string {
  const isWithinLimit = (text: string): boolean => Buffer.byteLength(text) <= maxVariableBytes;
  const fullJson = JSON.stringify(payload);
  if (isWithinLimit(fullJson)) return fullJson;
  const truncateStrings = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? truncateText(value, truncatedTextLength) : value;
  const truncatedJson = JSON.stringify({ ...payload, truncated: true }, truncateStrings);
  return isWithinLimit(truncatedJson)
    ? truncatedJson
    : JSON.stringify({ event: payload.event, tool_name: payload.tool_name, truncated: true });
}
