import { createHash } from 'node:crypto';
import { type Caller, isRestricted, requireIdentity } from '../../core/agents/caller.ts';
import { requireLiveAgent, resolveAgentName } from '../../core/agents/lookup.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { findEvents } from '../../core/events/search.ts';
import { normalizeBody } from '../../core/messaging/body.ts';
import { parseMentions } from '../../core/messaging/recipients.ts';
import { resolveSender } from '../../core/messaging/sender.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';
import { stringifySorted } from '../../lib/text/json.ts';
import { findAgent } from '../../store/agents.ts';
import { getLastEventId } from '../../store/events.ts';
import { runIdempotently } from '../../store/idempotency-keys.ts';
import type { Store } from '../../store/store.ts';
import {
  countActiveSubscriptions,
  listOwnedSubscriptions,
  type Subscription,
  saveSubscription,
} from '../../store/subscriptions.ts';

export interface SubscriptionRequest extends Pick<Subscription, 'query' | 'isOnce' | 'onHit'> {
  /** The agent that owns the subscription instead of the caller. */
  readonly agent?: string;
  /** The external sender that owns the subscription instead of the caller. */
  readonly externalOwner?: string;
  readonly requestId?: string;
}

export interface SubscribeResult {
  readonly subscription: Subscription;
  readonly outcome: 'created' | 'updated' | 'already exists';
}

const maxSubscriptions = 2000;
const maxOnHitLength = 10_000;

export async function subscribe(
  runtime: RuntimeContext,
  caller: Caller,
  request: SubscriptionRequest,
): Promise<SubscribeResult> {
  const { store } = runtime;
  const { query, isOnce, onHit } = request;
  const ownership = resolveOwner(store, caller, request);
  if (onHit !== undefined) validateOnHitText(onHit);
  const afterId = getLastEventId(store);
  // Run the query once, so that invalid SQL fails now and the caller sees the error.
  await findEvents(runtime, query, { afterId: afterId - 1, upToId: afterId, limit: 1, from: 'newest' });
  const creator = getCreatorName(caller);
  const subscription: Subscription = {
    // Use the agent's key, because its name can later be reused by another agent.
    id: createSubscriptionId([ownership.isExternal ? ownership : findAgent(store, ownership.owner)?.key, query]),
    ...ownership,
    query,
    afterId,
    isOnce,
    onHit,
    via: creator === ownership.owner && !ownership.isExternal ? undefined : creator,
    isRestricted: isRestricted(caller),
  };
  return runIdempotently(store, request.requestId, () => upsertSubscription(store, caller, subscription));
}

export function createSubscriptionId(identity: unknown): string {
  return `sub-${createHash('sha256').update(stringifySorted(identity)).digest('hex').slice(0, 8)}`;
}

/** `events` is pre-approved, so a restricted agent must not be able to change another agent's subscriptions. */
export function assertCanModifySubscription(
  caller: Caller,
  { id, owner, via }: Pick<Subscription, 'id' | 'owner' | 'via'>,
): void {
  const isOwn = [owner, via].includes(getCreatorName(caller));
  const isOwnedBySubagent = caller.agent?.name === owner && caller.agent.subagent?.parent === caller.host?.name;
  if (!isRestricted(caller) || isOwn || isOwnedBySubagent) return;
  throw new HcomError(`${id} belongs to ${owner}. Ask its owner or @bigboss to change it.`);
}

function upsertSubscription(store: Store, caller: Caller, requested: Subscription): SubscribeResult {
  const queryJson = stringifySorted(requested.query);
  const existing = listOwnedSubscriptions(store, requested).find(({ query }) => stringifySorted(query) === queryJson);
  const subscription = { ...requested, id: existing?.id ?? requested.id };
  if (existing && existing.isOnce === subscription.isOnce && existing.onHit === subscription.onHit) {
    return { subscription: existing, outcome: 'already exists' };
  }
  if (existing) assertCanModifySubscription(caller, existing);
  else if (countActiveSubscriptions(store) >= maxSubscriptions) {
    throw new HcomError(
      `the limit of ${maxSubscriptions} subscriptions is reached. Remove some with: hcom events unsub ID`,
    );
  }
  saveSubscription(store, subscription);
  return { subscription, outcome: existing ? 'updated' : 'created' };
}

function resolveOwner(
  store: Store,
  caller: Caller,
  { agent: agentName, externalOwner }: SubscriptionRequest,
): Pick<Subscription, 'owner' | 'isExternal'> {
  if (externalOwner !== undefined) {
    if (agentName !== undefined) throw new HcomError('a subscription has one owner. Pass --for or --as, not both.');
    if (resolveAgentName(store, externalOwner))
      throw new HcomError(`${externalOwner} is an agent. Use: --for ${externalOwner}`);
    return { owner: resolveSender(caller, externalOwner).from, isExternal: true };
  }
  const agent = agentName === undefined ? requireIdentity(caller) : requireLiveAgent(store, agentName);
  if (agent.kind !== 'remote' || agentName === undefined) return { owner: agent.name };
  throw new HcomError(`${getDisplayName(agent)} is on another machine. Subscribe it there, with --device.`);
}

/** Returns the agent or CLI that actually runs the command, or undefined for the user. */
function getCreatorName({ host, agent, tool }: Caller): string | undefined {
  return host?.name ?? agent?.name ?? tool;
}

function validateOnHitText(text: string): void {
  normalizeBody(text);
  if (text.length > maxOnHitLength) throw new HcomError(`--on-hit exceeds the limit of ${maxOnHitLength} characters.`);
  if (parseMentions(text).length > 0) return;
  throw new HcomError("--on-hit has no recipient. Name one in its text, as in '@luna go on', or write @all.");
}
