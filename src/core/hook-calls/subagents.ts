// A subagent shares its parent's process, environment and conversation. Only hook payloads distinguish the two.

import type { HookAnswer, HookMetadata, ToolCall } from '../../../hooks/index.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent, findLiveRun, listLiveSubagents } from '../../store/agents.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import type { Store } from '../../store/store.ts';
import { getDisplayName } from '../agents/names.ts';
import { registerAgent } from '../lifecycle/join.ts';
import { setStatus } from '../lifecycle/status.ts';
import { markStopped } from '../lifecycle/stop.ts';
import { waitForCondition } from '../runtime/wait.ts';
import { addNameOption, parseHcomCalls } from './hcom-calls.ts';
import type { HookCall } from './step.ts';

/** These do not register a subagent, so one that runs only these does not wait for messages before it exits. */
const readOnlySubcommands = ['list', 'events', 'transcript', 'tasks', 'usage', 'status', 'help', '--help', '-h'];
/** The CLI's hook timeout is ten minutes. */
const maxWaitSeconds = 540;

/** Attributes a registered subagent's tool calls and exit to it. Dialogs and tasks stay with the parent's pane. */
export function attributeToSubagent(hook: HookCall): HookCall {
  const { runtime, agent: parent, event } = hook;
  if (!event.subagent || !['tool-start', 'tool-end', 'subagent-end'].includes(event.kind)) return hook;
  const agent = listLiveSubagents(runtime.store, parent.name).find(
    ({ subagent }) => subagent?.id === event.subagent?.id,
  );
  if (!agent) return hook;
  const subagentEvent = {
    ...event,
    subagent: undefined,
    conversationId: undefined,
    transcriptPath: undefined,
    adapterState: undefined,
  };
  return {
    ...hook,
    agent,
    event:
      subagentEvent.kind === 'subagent-end'
        ? { ...subagentEvent, kind: 'turn-end', isContinuation: false }
        : subagentEvent,
  };
}

/** Registers a subagent at its first hcom command, and adds its `--name` to each one. */
export function injectSubagentName(hook: HookCall): HookAnswer | undefined {
  const { runtime, cli, agent, event } = hook;
  if (!cli.hooks?.subagentsCanJoin || !(event.subagent || agent.kind === 'subagent')) return undefined;
  if (event.kind === 'subagent-start') {
    const usageHint =
      "If your task needs other agents, use hcom list and hcom send @name -- 'text'. You get a name of your own.";
    return { context: `You are a subagent of ${getDisplayName(agent)}, who is on an hcom team. ${usageHint}` };
  }
  if (event.kind !== 'tool-start') return undefined;
  const calls = parseHcomCalls(event.call.command ?? '');
  if (calls.every(({ subcommand }) => event.subagent && readOnlySubcommands.includes(subcommand))) return undefined;
  const subagent = event.subagent ? runtime.store.write(() => registerSubagent(runtime.store, agent, event)) : agent;
  const ownNames = [
    undefined,
    subagent.name,
    getDisplayName(subagent).toLowerCase(),
    subagent.subagent?.id.toLowerCase(),
  ];
  if (calls.every(({ name }) => ownNames.includes(name?.toLowerCase())))
    return { input: buildNamedToolInput(event.call, subagent) };
  return { refusal: `You are the subagent ${subagent.name}, and can use no other --name. Leave it out.` };
}

/** Marks stopped the subagents missing from `runningSubagents`: no hook fires when one is interrupted or stopped. */
export function stopEndedSubagents({ runtime: { store }, agent, event: { runningSubagents } }: HookCall): undefined {
  if (!runningSubagents) return;
  const ended = listLiveSubagents(store, agent.name).filter(
    ({ subagent }) => !runningSubagents.includes(subagent?.id ?? ''),
  );
  for (const subagent of ended) markStopped(store, subagent, { by: agent.name, reason: 'closed' });
}

/** A subagent cannot be woken after it exits, so its last hook waits up to `subagent_timeout` for messages. */
export function delaySubagentExit(hook: HookCall): Promise<undefined> | undefined {
  return hook.agent.kind === 'subagent' && hook.event.kind === 'turn-end' ? waitForFinalMessages(hook) : undefined;
}

async function waitForFinalMessages({ runtime, agent, origin }: HookCall): Promise<undefined> {
  const { store, config } = runtime;
  const hasUnreadMessages = ({ name }: Agent): boolean =>
    findFirstUnreadId(store, name, { wakingOnly: true }) !== undefined;
  if (hasUnreadMessages(agent)) return;
  const parent = findAgent(store, agent.subagent?.parent ?? '');
  const settings = { ...parent?.settings, ...agent.settings };
  const seconds = Math.min(
    config.getNumber('subagent_timeout', { agent: { settings }, env: origin.env }),
    maxWaitSeconds,
  );
  setStatus(store, agent, { value: 'listening', context: 'ready' });
  const isWaitOver = (): true | undefined => {
    const current = findLiveRun(store, agent);
    return !current || hasUnreadMessages(current) || undefined;
  };
  await waitForCondition(runtime, isWaitOver, { timeoutMs: seconds * 1000, signal: new AbortController().signal });
}

/** Names it `PARENT_TYPE_N`. A subagent that its parent resumes keeps its name and unread messages. */
function registerSubagent(store: Store, parent: Agent, { subagent, directory }: HookMetadata): Agent {
  const { id = '', type = '' } = subagent ?? {};
  const kind =
    type
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('_')
      .slice(0, 24) ?? 'subagent';
  for (let number = 1; ; number++) {
    const name = `${parent.name}_${kind}_${number}`;
    const existingAgent = findAgent(store, name);
    if (existingAgent && existingAgent.subagent?.id !== id) continue;
    // Parallel tool calls of one subagent each arrive here.
    if (existingAgent && !existingAgent.stoppedAt) return existingAgent;
    const fields = { name, tool: parent.tool, directory: directory ?? parent.directory };
    return registerAgent(store, {
      ...fields,
      kind: 'subagent',
      deliveryMode: 'hooks',
      subagent: { parent: parent.name, id },
    });
  }
}

function buildNamedToolInput({ input, command = '' }: ToolCall, { name }: Agent): object {
  return { ...(input as object), command: addNameOption(command, name) };
}
