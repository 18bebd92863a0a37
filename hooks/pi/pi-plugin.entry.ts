// Runs inside Pi. Sends events to hcom and applies its answers.
import { homedir } from 'node:os';
import { createTurnFailure } from '../common/failures.ts';
import { asObject, asObjectArray, asString, extractText, type JsonObject } from '../common/json.ts';
import { contextLimit, PluginClient, replaceInput } from '../common/plugin-client.ts';
import type { PluginAnswer } from '../common/plugin-protocol.ts';
import { createToolCall } from '../common/tool-calls.ts';
import type { HookEventBody, ToolCall } from '../hook-event.ts';
import type { Host, Options, Session } from './host.ts';
import { toolNames } from './names.ts';

const sources = { new: 'clear', resume: 'resume', reload: 'resume', fork: 'fork' } as const;

export function start(pi: Host, options: Options): void {
  if (options.isForJoined && process.env.HCOM_PROCESS_ID) return;
  const client = new PluginClient(options, (text) => pi.sendUserMessage(text, { deliverAs: 'followUp' }));
  let instructions: string | undefined;
  let latestReply: JsonObject = {};
  let isContinuation = false;

  async function report(
    event: JsonObject,
    session: Session,
    payloadEvent: HookEventBody,
    availableContext = 0,
  ): Promise<PluginAnswer> {
    const answer = await client.sendEvent({
      ...getSessionMetadata(session),
      ...payloadEvent,
      nativeName: `${event.type}`,
      contextLimit: availableContext,
    });
    if (answer.notice) session.ui.notify(answer.notice, 'info');
    return answer;
  }

  pi.on('session_start', async (event, session) => {
    const source = sources[event.reason as keyof typeof sources] ?? 'startup';
    instructions = (await report(event, session, { kind: 'session-start', source }, contextLimit)).context;
  });
  // In the system prompt, the instructions survive compaction.
  pi.on('before_agent_start', ({ systemPrompt }) => {
    const added = [instructions, options.systemPrompt].filter(Boolean);
    return added.length > 0 ? { systemPrompt: [systemPrompt, ...added].join('\n\n') } : undefined;
  });
  pi.on('input', async (event, session) => {
    const prompt = { kind: 'prompt', text: `${event.text}`, isFromUser: event.source !== 'extension' } as const;
    const { context, refusal } = await report(event, session, prompt, contextLimit);
    isContinuation = false;
    if (context) pi.sendMessage(buildHiddenMessage(context), { deliverAs: event.streamingBehavior ?? 'nextTurn' });
    if (refusal) session.ui.notify(refusal, 'info');
    return { action: refusal ? 'handled' : 'continue' };
  });
  pi.on('tool_call', async (event, session) => {
    const { refusal, input } = await report(event, session, {
      kind: 'tool-start',
      call: parseToolCall(event, session),
    });
    replaceInput(asObject(event.input), input);
    return refusal ? { block: true, reason: refusal } : undefined;
  });
  pi.on('tool_result', async (event, session) => {
    const results = [
      { call: parseToolCall(event, session), output: extractText(event.content), isError: event.isError === true },
    ];
    // The result of a nested tool call goes to the calling script, not to the model.
    const availableContext = event.parentToolCallId ? 0 : contextLimit;
    const { context } = await report(event, session, { kind: 'tool-end', results }, availableContext);
    return context ? { content: [...asObjectArray(event.content), { type: 'text', text: context }] } : undefined;
  });
  pi.on('agent_end', ({ messages }) => {
    latestReply = asObjectArray(messages).findLast((message) => message.role === 'assistant') ?? {};
  });
  pi.on('agent_before_settle', async (event, session) => {
    if (event.outcome === 'error')
      await report(event, session, createTurnFailure(asString(latestReply.errorMessage) ?? ''));
    if (event.outcome !== 'completed') return undefined;
    const turnEndEvent = { kind: 'turn-end', reply: extractText(latestReply.content), isContinuation } as const;
    const { context } = await report(event, session, turnEndEvent, contextLimit);
    if (!context) return undefined;
    isContinuation = true;
    return {
      entries: [...asObjectArray(event.entries), { type: 'custom_message', ...buildHiddenMessage(context) }],
      continue: true,
    };
  });
  pi.on('agent_settled', (event, session) => event.aborted && report(event, session, { kind: 'interrupted' }));
  pi.on('session_compact', (event, session) =>
    report(event, session, { kind: 'compact-end', summary: asString(asObject(event.compactionEntry).summary) }),
  );
  // Pi restarts every extension for the next conversation.
  pi.on('session_shutdown', async (event, session) => {
    client.close();
    await report(event, session, { kind: 'session-end', isFinal: event.reason === 'quit' });
  });
}

function getSessionMetadata({ sessionManager, cwd, model, thinkingLevel }: Session): JsonObject {
  return {
    conversationId: sessionManager.getSessionId(),
    transcriptPath: sessionManager.getSessionFile(),
    directory: cwd,
    model: model?.id,
    contextWindow: model?.contextWindow,
    effort: thinkingLevel,
  };
}

function parseToolCall({ toolCallId, toolName, input }: JsonObject, { cwd }: Session): ToolCall {
  // Pi strips a leading @ from a path, and expands ~.
  const path = asString(asObject(input).path)
    ?.replace(/^@/, '')
    .replace(/^~(?=\/)/, homedir);
  return { ...createToolCall(toolNames, toolCallId, `${toolName}`, { ...asObject(input), path }, cwd), input };
}

/** Not displayed: the user sees `answer.notice` instead. */
function buildHiddenMessage(context: string): JsonObject {
  return { customType: 'hcom', content: context, display: false };
}
