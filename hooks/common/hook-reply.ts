// Builds hook replies in Claude Code's format, which Codex, Gemini, Copilot and CodeBuddy also use.
import type { HookReply } from '../hook-event.ts';
import type { JsonObject } from './json.ts';

export function buildDenial(reason: string): JsonObject {
  return { permissionDecision: 'deny', permissionDecisionReason: reason };
}

/** Omits undefined fields. If no field remains, the hook prints nothing. */
export function buildJsonReply(hookEventName: string, general: JsonObject, specific: JsonObject = {}): HookReply {
  const hasSpecific = Object.values(specific).some((value) => value !== undefined);
  const stdout = JSON.stringify({
    ...general,
    hookSpecificOutput: hasSpecific ? { hookEventName, ...specific } : undefined,
  });
  return stdout === '{}' ? {} : { stdout };
}
