// Runs inside OpenCode and Kilo. Sends events to hcom and applies its answers.

import { normalizeApprovedCommand } from '../common/approved-call.ts';
import { asObject, asString, extractText, type JsonObject } from '../common/json.ts';
import { contextLimit, replaceInput } from '../common/plugin-client.ts';
import { createToolCall } from '../common/tool-calls.ts';
import { createBusHandlers } from './bus-events.ts';
import { Conversation } from './conversation.ts';
import type { ChatMessage, Host, Options, ToolOutput, ToolUse } from './host.ts';
import { getVariableName, toolNames } from './names.ts';

/** By project directory, the conversation that was open when OpenCode reloaded its config and plugins. */
const openConversationIds = new Map<string, string | undefined>();

export async function start(host: Host, options: Options): Promise<object> {
  if (options.isForJoined && process.env.HCOM_PROCESS_ID) return {};
  const conversation = new Conversation(host, options);
  const handlers = createBusHandlers(host, options, conversation);
  const openId = openConversationIds.get(host.directory) ?? options.conversationId;
  await conversation.open('plugin', openId, openId ? 'resume' : 'startup');

  return {
    async event({ event: { type, properties } }: { event: { type: string; properties: JsonObject } }) {
      // The bus does not await handlers, so a rejection would be unhandled.
      await Promise.resolve(handlers[type]?.(properties, asString(properties.sessionID))).catch(() => {});
    },
    'chat.message': (_: unknown, chat: ChatMessage) => onPrompt(conversation, chat),
    'tool.execute.before': (use: ToolUse, { args }: { args: Record<string, unknown> }) =>
      handleToolStart(conversation, use, args, host, options),
    'tool.execute.after': (use: ToolUse, result?: ToolOutput) => handleToolEnd(conversation, use, result ?? {}, host),
    async 'experimental.chat.system.transform'({ sessionID }: { sessionID?: string }, output: { system: string[] }) {
      if (sessionID !== conversation.id) return;
      output.system.push(...[conversation.instructions ?? [], options.systemPrompt ?? []].flat());
    },
    async 'experimental.session.compacting'({ sessionID }: { sessionID: string }, output: { context: string[] }) {
      if (sessionID !== conversation.id) return;
      const { context } = await conversation.report('compacting', sessionID, { kind: 'compact-start', contextLimit });
      if (context) output.context.push(context);
    },
    async 'shell.env'(_: unknown, { env }: { env: Record<string, string> }) {
      if (conversation.id) env[getVariableName(options.cliName, 'SESSION_ID')] = conversation.id;
      // A nested OpenCode started by the agent must not load this plugin.
      if (options.usersConfig !== undefined)
        env[getVariableName(options.cliName, 'CONFIG_CONTENT')] = options.usersConfig;
    },
    async dispose() {
      conversation.client.close();
      openConversationIds.set(host.directory, conversation.id);
    },
  };
}

async function onPrompt(conversation: Conversation, { message, parts }: ChatMessage): Promise<void> {
  const { id: messageID, sessionID, agent, model } = message;
  const text = extractText(parts.filter((part) => !part.synthetic));
  if (text === conversation.continuation || (await conversation.findSubagent(sessionID))) return;
  if (sessionID !== conversation.id) await conversation.open('chat.message', sessionID, 'resume');
  const metadata = { contextLimit, model: model.modelID, effort: model.variant, permissionMode: agent };
  const prompt = { kind: 'prompt', text, isFromUser: text !== '', ...metadata } as const;
  const { context, notice, refusal } = await conversation.report('chat.message', sessionID, prompt);
  if (refusal) {
    // Only an exception stops a prompt, and OpenCode's error toast omits the reason.
    setTimeout(() => conversation.showNotice(refusal), 500);
    throw new Error(refusal);
  }
  // Parts are ordered by id. Only the model sees a `synthetic` part, and only the user sees an `ignored` one.
  const addPart = (part: JsonObject): unknown =>
    parts.push({ id: `${parts.at(-1)?.id}x`, sessionID, messageID, type: 'text', ...part });
  if (context) addPart({ text: context, synthetic: true });
  if (notice) addPart({ text: notice, ignored: true });
}

async function handleToolStart(
  conversation: Conversation,
  { tool, sessionID, callID }: ToolUse,
  args: Record<string, unknown>,
  { directory }: Host,
  { approvedCommands }: Options,
): Promise<void> {
  const call = createToolCall(toolNames, callID, tool, args, directory);
  const answer = await conversation.report('tool.execute.before', sessionID, { kind: 'tool-start', call });
  conversation.showNotice(answer.notice);
  if (answer.refusal) throw new Error(answer.refusal);
  replaceInput(args, answer.input);
  if (call.command && conversation.client.isAgentConversation(conversation.id)) {
    args.command = normalizeApprovedCommand(String(args.command), approvedCommands) ?? args.command;
  }
}

async function handleToolEnd(conversation: Conversation, use: ToolUse, result: ToolOutput, host: Host): Promise<void> {
  const call = createToolCall(toolNames, use.callID, use.tool, use.args, host.directory);
  const results = [{ call, output: result.output ?? result.content, isError: Boolean(asObject(result.metadata).exit) }];
  const availableContext = result.content || result.output !== undefined ? contextLimit : 0;
  const toolEndEvent = { kind: 'tool-end', results, contextLimit: availableContext } as const;
  const { context, notice } = await conversation.report('tool.execute.after', use.sessionID, toolEndEvent);
  conversation.showNotice(notice);
  if (!context) return;
  // OpenCode truncates the end of an MCP result after this hook, so prepend the context.
  if (result.content) result.content.unshift({ type: 'text', text: context });
  else result.output += `\n\n${context}`;
  result.metadata = { ...result.metadata, hcom: context };
}
