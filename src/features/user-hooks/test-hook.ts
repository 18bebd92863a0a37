import { join } from 'node:path';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import { formatTimestamp, type LogEvent } from '../../store/events.ts';
import { checkpointHookName, createCheckpoint } from './built-in/checkpoint.ts';
import type { BuiltInHook } from './built-in/registry.ts';
import { detectSecretKind, secretWarningHookName } from './built-in/secrets.ts';
import { createFailedHookResult, type UserHookResult } from './hook-result.ts';
import { buildBatchPayload } from './payloads.ts';
import { runUserHook } from './run-hook.ts';
import {
  buildAgentFields,
  buildToolFields,
  matchesTriggerEvent,
  type TriggerEvent,
  type TriggerFields,
} from './trigger-event.ts';
import { TurnTracker } from './turn-statistics.ts';
import { isBatched, type Trigger, type UserHook } from './user-hook.ts';
import { callWebhook } from './webhook.ts';

/** The activity of the sample agent. */
interface SampleInput {
  readonly directory: string;
  /** Its shell command, prompt, message and reply. */
  readonly text: string;
  /** If set, the agent edits this file instead of running the command. */
  readonly file?: string;
}

const sampleAgentName = 'sample';

/** Runs `userHook` on `sample` regardless of its matcher. `isMatch` tells whether the matcher accepts the sample. */
export async function testUserHook(
  runtime: RuntimeContext,
  userHook: UserHook,
  trigger: Trigger,
  sample: SampleInput,
): Promise<UserHookResult & { isMatch: boolean }> {
  const agent = {
    name: sampleAgentName,
    tool: sampleAgentName,
    directory: sample.directory,
    conversationId: 'sample-session',
  };
  const triggerEvent: TriggerEvent = {
    trigger,
    fields: { ...buildAgentFields(agent, 1), ...buildSampleFields(sample)[trigger] },
  };
  const isMatch = matchesTriggerEvent({ ...userHook, isEnabled: true }, triggerEvent);
  if (!isBatched(userHook)) return { ...(await runUserHook(runtime, userHook, triggerEvent)), isMatch };
  try {
    await callWebhook(userHook, buildBatchPayload(userHook, [{ id: 0, queuedAt: Date.now(), triggerEvent }]));
    return { result: 'ok', text: '', isMatch };
  } catch (error) {
    return { ...createFailedHookResult(getErrorMessage(error)), isMatch };
  }
}

export async function testBuiltInHook(
  { paths }: RuntimeContext,
  builtInHook: BuiltInHook,
  { directory, text }: SampleInput,
): Promise<UserHookResult> {
  if (builtInHook.name === checkpointHookName) {
    const hookResult = await createCheckpoint(paths, { name: sampleAgentName, directory }, 1);
    return { ...hookResult, text: hookResult.text || 'there is no change to save, or no repository here' };
  }
  if (builtInHook.name === secretWarningHookName) {
    const kind = detectSecretKind(text);
    return kind ? { result: 'warning', text: `it holds what looks like ${kind}` } : { result: 'ok', text: '' };
  }
  const sampleEvents = [
    { status: 'active', context: 'tool:Bash', detail: text },
    { status: 'listening', context: 'error', detail: 'a sample error' },
    { action: 'stopped' },
  ];
  const timestamp = formatTimestamp(Date.now());
  const tracker = new TurnTracker();
  const entries = sampleEvents.map((data, id) => {
    const event: LogEvent = { id, timestamp, type: data.action ? 'life' : 'status', instance: sampleAgentName, data };
    const completions = tracker.addEvent(event);
    return builtInHook.formatLogEntry?.(event, () => completions);
  });
  return { result: 'ok', text: entries.find(Boolean) ?? '' };
}

function buildSampleFields({ directory, text, file }: SampleInput): Partial<Record<Trigger, Partial<TriggerFields>>> {
  const path = file && (file.startsWith('/') ? file : join(directory, file));
  const tool = buildToolFields(
    path
      ? { name: 'Write', input: { file_path: path, content: text }, writes: [path] }
      : { name: 'Bash', input: { command: text }, command: text, writes: [] },
  );
  const statistics = { tool_calls: 1, duration_ms: 1200, edited_files: [] };
  return {
    session_start: { source: 'startup' },
    user_prompt_submit: { prompt: text },
    message: { content: text, from: 'bigboss', attached_files: [] },
    pre_tool: tool,
    tool_call_start: tool,
    post_tool: { ...tool, result: 'hello\n', success: true, duration_ms: 12 },
    model_response: { response: text },
    post_turn: { turn_result: 'UsedTools' },
    turn_complete: { result_type: 'UsedTools', ...statistics },
    error: { error_type: 'api_error', error_message: 'a sample error' },
    session_end: { reason: 'closed', ...statistics },
  };
}
