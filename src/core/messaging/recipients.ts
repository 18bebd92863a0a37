import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent, listLiveAgents } from '../../store/agents.ts';
import { listDeliveries } from '../../store/deliveries.ts';
import type { Message } from '../../store/messages.ts';
import { findDeviceByPrefix } from '../../store/relay-devices.ts';
import { listOpenRequests } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import { listThreadMembers } from '../../store/threads.ts';
import {
  formatStoppedError,
  listTaggedAgents,
  resolveAgentName,
  resolveCurrentName,
  suggestAgentName,
} from '../agents/lookup.ts';
import { getDisplayName, userName } from '../agents/names.ts';
import type { Sender } from './sender.ts';

export interface Addressing {
  /** Without their `@`. */
  readonly targets: readonly string[];
  /** The thread that the sender named, as opposed to one inherited by a reply. */
  readonly thread?: string;
  readonly parent?: Message;
  /** Allows an agent's message without targets to be broadcast. */
  readonly canBroadcast?: boolean;
}

export interface Recipients {
  readonly route: 'targets' | 'thread' | 'broadcast';
  /** Never the sender. */
  readonly agents: readonly Agent[];
  /** Every base name that was addressed, including the user and external senders. */
  readonly mentions: readonly string[];
}

const maxTargets = 1000;
const maxListedErrors = 10;
const maxListedNames = 30;

/** The `@name` mentions in `text`. An email address such as `a@b.c` is not one. */
export function parseMentions(text: string): string[] {
  return [...text.matchAll(/(?<![\p{L}\p{N}._-])@([a-z0-9](?:[\w:-]*[\w-])?)/giu)].map(([, name = '']) => name);
}

/** Resolves the recipients of a message. Throws if any target is invalid. */
export function resolveRecipients(store: Store, sender: Sender, addressing: Addressing): Recipients {
  const { targets, thread, parent, canBroadcast } = addressing;
  if (targets.some((target) => target.toLowerCase() === 'all')) return resolveBroadcast(store, sender);
  if (targets.length > 0) return toNamedRecipients(sender, resolveTargets(store, sender, targets));
  if (thread !== undefined) return resolveThreadMembers(store, sender, thread, parent);
  if (parent) return toNamedRecipients(sender, resolveReplyTargets(store, sender, parent));
  if (canBroadcast || (!sender.author && !sender.via)) return resolveBroadcast(store, sender);
  throw new HcomError('the message has no recipient. Name one with @name, or write to everyone with @all.');
}

function resolveBroadcast(store: Store, sender: Sender): Recipients {
  return { route: 'broadcast', agents: filterAcceptingAgents(sender, listLiveAgents(store)), mentions: [] };
}

function resolveThreadMembers(store: Store, sender: Sender, thread: string, parent: Message | undefined): Recipients {
  const names = listThreadMembers(store, thread);
  if (names.length === 0 && parent) return toNamedRecipients(sender, resolveReplyTargets(store, sender, parent));
  if (names.length === 0) throw new HcomError(`the thread '${thread}' has no members. Open it with @name targets.`);
  const live = names.flatMap((name) => findAgent(store, name) ?? []).filter((agent) => !agent.stoppedAt);
  const agents = filterAcceptingAgents(sender, live);
  return { route: 'thread', agents, mentions: agents.map(({ name }) => name) };
}

/** A string in `addressed` is the name of the user or of an external sender. */
function toNamedRecipients(sender: Sender, addressed: readonly (Agent | string)[]): Recipients {
  const byName = new Map(
    addressed.map((recipient) => [typeof recipient === 'string' ? recipient : recipient.name, recipient]),
  );
  const agents = [...byName.values()].filter((recipient) => typeof recipient !== 'string');
  const rejectingAgent = agents.find((agent) => rejectsSender(agent, sender));
  if (!rejectingAgent)
    return { route: 'targets', agents: filterAcceptingAgents(sender, agents), mentions: [...byName.keys()] };
  throw new HcomError(
    `${getDisplayName(rejectingAgent)} may run its mail as commands, so it takes none from a sandboxed or remote agent. ` +
      'Its owner can allow that by starting it with --accept-all.',
  );
}

function filterAcceptingAgents(sender: Sender, agents: readonly Agent[]): Agent[] {
  return agents.filter((agent) => agent.name !== sender.agent?.name && !rejectsSender(agent, sender));
}

export function rejectsSender(
  { executesMessages, acceptsAllSenders, kind }: Agent,
  { isRestricted }: Pick<Sender, 'isRestricted'>,
): boolean {
  return executesMessages === true && !acceptsAllSenders && (isRestricted || kind === 'remote');
}

/** The current name of a message's sender. `data.from` keeps the name that it had at the time. */
export function getCurrentSenderName(store: Store, { id, data }: Message): string {
  if (data.sender_kind !== 'instance') return data.from;
  return listDeliveries(store, id)[0]?.sender ?? resolveCurrentName(store, data.from);
}

function resolveReplyTargets(store: Store, sender: Sender, message: Message): (Agent | string)[] {
  const { id, data } = message;
  if (data.sender_kind === 'system') throw new HcomError(`#${id} is a notice from hcom. Name a recipient with @name.`);
  const author = getCurrentSenderName(store, message);
  if (author === sender.from)
    return resolveTargets(
      store,
      sender,
      listDeliveries(store, id).map(({ recipient }) => recipient),
    );
  return data.sender_kind === 'external' ? [author] : resolveTargets(store, sender, [author]);
}

function resolveTargets(store: Store, sender: Sender, inputTargets: readonly string[]): (Agent | string)[] {
  const targets = [...new Set(inputTargets)];
  if (targets.length > maxTargets) {
    throw new HcomError(`a message takes up to ${maxTargets} targets. Write to a tag, or to @all.`);
  }
  const resolved: (Agent | string)[] = [];
  const invalidTargets: string[] = [];
  for (const target of targets) {
    const found = resolveTarget(store, sender, target);
    if (found.length === 0 && invalidTargets.push(target) === maxListedErrors) break;
    resolved.push(...found);
  }
  if (invalidTargets.length === 0) return resolved;
  const reasons = invalidTargets.map((target) => {
    const stopped = resolveAgentName(store, target);
    return stopped
      ? formatStoppedError(stopped)
      : `no agent or tag matches @${target}.${suggestAgentName(store, target, '@')}`;
  });
  const available = listLiveAgents(store).slice(0, maxListedNames).map(getDisplayName);
  throw new HcomError(
    [...reasons, `Available: ${[...available, userName].join(', ')}`, 'Nothing was sent.'].join('\n'),
  );
}

function resolveTarget(store: Store, sender: Sender, target: string): (Agent | string)[] {
  const [base = '', device] = target.split(':');
  if (base.toLowerCase() === userName) {
    const remote = device === undefined ? undefined : findDeviceByPrefix(store, device);
    return remote ? [`${userName}:${remote.name}`] : device === undefined ? [userName] : [];
  }
  const agent = resolveAgentName(store, target);
  if (agent && !agent.stoppedAt) return [agent];
  const tagged = listTaggedAgents(store, target.replace(/-$/, ''));
  if (tagged.length > 0) return tagged;
  const hasOpenRequest = listOpenRequests(store, sender.from).some((request) => request.sender === `ext_${target}`);
  return hasOpenRequest ? [target] : listTaggedAgents(store, target);
}
