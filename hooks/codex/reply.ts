import { buildDenial, buildJsonReply } from '../common/hook-reply.ts';
import { asObject, asString, type JsonObject } from '../common/json.ts';
import type { HookAnswer, HookEvent, HookReply, ToolCall } from '../hook-event.ts';
import { rewriteForRule } from './rules.ts';

export function replyToHook(event: HookEvent, answer: HookAnswer): HookReply {
  const { nativeName } = event;
  if (event.contextLimit === 0) return {};
  if (event.kind === 'prompt' && answer.refusal)
    return buildJsonReply(nativeName, { decision: 'block', reason: answer.refusal });
  const notice = { systemMessage: answer.notice || undefined };
  if (event.kind === 'turn-end') {
    return buildJsonReply(nativeName, {
      ...notice,
      ...(answer.context && { decision: 'block', reason: answer.context }),
    });
  }
  return buildJsonReply(nativeName, notice, {
    additionalContext: answer.context || undefined,
    ...(event.kind === 'tool-start' && buildToolDecision(event.call, answer, event.replyState?.shimPath)),
  });
}

function buildToolDecision(call: ToolCall, answer: HookAnswer, shimPath: string | undefined): JsonObject {
  if (answer.refusal) return buildDenial(answer.refusal);
  const command = call.command && (asString(asObject(answer.input).command) ?? call.command);
  const rewrittenCommand = command && shimPath && rewriteForRule(command, shimPath);
  const updatedInput = rewrittenCommand ? { command: rewrittenCommand } : answer.input;
  // Codex accepts `updatedInput` only with "allow", and still applies its sandbox and approval policy.
  return updatedInput === undefined ? {} : { permissionDecision: 'allow', updatedInput };
}
