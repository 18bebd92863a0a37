import { normalizeApprovedCommand } from '../common/approved-call.ts';
import { createTurnFailure } from '../common/failures.ts';
import { asObject, asString, type JsonObject } from '../common/json.ts';
import { contextLimit } from '../common/plugin-client.ts';
import { createToolCall } from '../common/tool-calls.ts';
import type { HookEventBody } from '../hook-event.ts';
import type { Conversation } from './conversation.ts';
import type { Host, Options } from './host.ts';
import { toolNames } from './names.ts';

type Handler = (properties: JsonObject, sessionId: string | undefined) => unknown;

/** Creates the handlers for OpenCode's bus events, by event type. */
export function createBusHandlers(host: Host, options: Options, conversation: Conversation): Record<string, Handler> {
  // After an error OpenCode emits `session.idle` twice, and may still recover, so the outcome is decided at turn end.
  let currentTurn: { error?: JsonObject; reply?: string } | undefined;

  async function endTurn(sessionId: string): Promise<void> {
    const { error, reply } = currentTurn ?? {};
    const isContinuation = conversation.continuation !== undefined;
    currentTurn = undefined;
    conversation.continuation = undefined;
    const turnEndEvent = error
      ? parseFailure(error)
      : ({ kind: 'turn-end', reply, isContinuation, contextLimit } as const);
    const { context, notice } = await conversation.report('session.idle', sessionId, turnEndEvent);
    conversation.continuation = context || undefined;
    await (context ? conversation.submit(context) : conversation.showNotice(notice));
  }

  /**
   * Answers the permission request. Unlike adding a rule, this preserves the user's: denied commands are never asked.
   */
  function approve(
    { id, permission, metadata }: JsonObject,
    sessionId: string | undefined,
  ): Promise<unknown> | undefined {
    const command = asString(asObject(metadata).command);
    if (permission !== 'bash' || !command || !conversation.client.isAgentConversation(conversation.id))
      return undefined;
    if (normalizeApprovedCommand(command, options.approvedCommands) !== command) return undefined;
    const path = { id: sessionId, permissionID: id };
    return host.client.postSessionIdPermissionsPermissionId({ path, body: { response: 'once' } });
  }

  return {
    'session.created'({ info }) {
      const { id, parentID } = asObject(info);
      if (parentID || id === conversation.id) return undefined;
      return conversation.open('session.created', asString(id), conversation.id ? 'clear' : 'startup');
    },
    'session.status'({ status }, id) {
      if (id === conversation.id && asObject(status).type === 'busy') currentTurn ??= {};
    },
    'session.error'({ error }, id) {
      if (currentTurn && id === conversation.id) currentTurn.error = asObject(error);
    },
    'session.idle': (_, id) => currentTurn && id && id === conversation.id && endTurn(id),
    'session.compacted'(_, id) {
      if (id !== conversation.id) return undefined;
      const summary = currentTurn?.reply;
      currentTurn &&= {};
      return conversation.report('session.compacted', id, { kind: 'compact-end', summary });
    },
    'message.part.updated'({ part }, id) {
      const { type, text, time, tool, callID, state } = asObject(part);
      // Only the model's text parts have `time`.
      if (currentTurn && id === conversation.id && type === 'text' && time) currentTurn.reply = asString(text);
      // A failed tool call does not fire `tool.execute.after`.
      const { status, input, error } = asObject(state);
      if (status !== 'error') return undefined;
      const call = createToolCall(toolNames, callID, String(tool), input, host.directory);
      const results = [{ call, output: error, isError: true }];
      return conversation.report('message.part.updated', id, { kind: 'tool-end', results });
    },
    'permission.asked': (request, id) =>
      approve(request, id) ?? conversation.report('permission.asked', id, { kind: 'approval', isQuestion: false }),
    'question.asked': (_, id) => conversation.report('question.asked', id, { kind: 'approval', isQuestion: true }),
  };
}

function parseFailure({ name, data }: JsonObject): HookEventBody {
  if (name === 'MessageAbortedError') return { kind: 'interrupted' };
  const { statusCode, message = name } = asObject(data);
  return createTurnFailure([statusCode, message].filter(Boolean).join(' '));
}
