import { postDigest } from '../../core/events/digest.ts';
import { type EventRangeHandler, tailEventLog } from '../../core/events/tail.ts';
import { enqueueMessage } from '../../core/messaging/enqueue.ts';
import { parseMentions } from '../../core/messaging/recipients.ts';
import { sendMessage } from '../../core/messaging/send.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import type { Daemon } from '../../core/runtime/service.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import { findAgent } from '../../store/agents.ts';
import type { LogEvent } from '../../store/events.ts';
import { createRequestId } from '../../store/idempotency-keys.ts';
import type { Store } from '../../store/store.ts';
import { deleteSubscription, findSubscription, type Subscription } from '../../store/subscriptions.ts';
import { matchFilterSubscriptions, matchSqlSubscriptions, type SubscriptionMatch } from './match.ts';
import { isCausedByNotice, NoticeFormatter } from './notices.ts';

const maxTrackedOnHitIds = 1000;
/** The length of the timestamp prefix of a request id. */
const timestampPrefixLength = 9;

/** Notifies subscribers of matching events. */
export function startSubscriptionService(daemon: Daemon): void {
  const { runtime } = daemon;
  const { store } = runtime;
  const formatter = new NoticeFormatter(store);
  // An --on-hit message never triggers another, or two subscriptions could trigger each other indefinitely.
  let onHitIds: number[] = [];

  const prepareWrite = async (match: SubscriptionMatch): Promise<(() => void) | undefined> => {
    const { subscription, sqlError } = match;
    const { id, isOnce, onHit } = subscription;
    if (!('preset' in subscription) && !findSubscription(store, id)) return undefined;
    const notices = formatter.formatNotices(match);
    if (notices.length === 0 && !sqlError) return undefined;
    const lines = sqlError
      ? [`[sub:${id}] has ended, because its SQL failed: ${sqlError}`]
      : notices.map(({ line }) => line);
    const causes = notices.map(({ event }) => event).filter((event) => isOnce || !isCausedByNotice(store, event));
    const cause = causes.find((event) => !onHitIds.includes(event.id));
    try {
      const sentId = onHit && cause && (await sendOnHit(runtime, subscription, onHit, cause));
      if (sentId) onHitIds = [...onHitIds.slice(-maxTrackedOnHitIds), sentId];
    } catch (error) {
      lines.push(`[sub:${id}] could not send its --on-hit message: ${getErrorMessage(error)}`);
    }
    return () => {
      notifySubscriber(store, subscription, lines, causes.length > 0 || sqlError !== undefined);
      if (isOnce || sqlError) deleteSubscription(store, id);
    };
  };

  const createRangeHandler =
    (findMatches: typeof matchFilterSubscriptions): EventRangeHandler =>
    async (idRange, advanceCursor) => {
      const writes: (() => void)[] = [];
      for (const match of await findMatches(runtime, idRange)) {
        const write = await prepareWrite(match);
        if (write) writes.push(write);
      }
      advanceCursor(idRange.upToId, writes);
    };

  // Separate cursors, so that a slow SQL subscription does not delay collision notices.
  tailEventLog(daemon, 'subscriptions', createRangeHandler(matchFilterSubscriptions));
  tailEventLog(daemon, 'sql-subscriptions', createRangeHandler(matchSqlSubscriptions));
}

async function sendOnHit(
  runtime: RuntimeContext,
  subscription: Subscription,
  text: string,
  cause: LogEvent,
): Promise<number> {
  const { id, owner, isExternal, via, isRestricted = true } = subscription;
  const agent = isExternal ? undefined : findAgent(runtime.store, owner);
  // Deterministic per subscription and event, so that a restarted daemon does not send the message twice.
  const requestId = `${createRequestId(Date.parse(cause.timestamp)).slice(0, timestampPrefixLength)}${id}#${cause.id}`;
  const sender = { from: owner, agent, author: agent, via, isRestricted };
  return (await sendMessage(runtime, sender, { text, targets: parseMentions(text) }, requestId)).id;
}

function notifySubscriber(
  store: Store,
  { id, owner, isExternal }: Subscription,
  lines: readonly string[],
  wakes: boolean,
): void {
  if (!isExternal) {
    postDigest(store, owner, id, lines, { wakes });
    return;
  }
  const addressing = { scope: 'mentions', delivered_to: [], mentions: [owner] } as const;
  enqueueMessage(store, {
    from: '[hcom-events]',
    text: `@${owner} ${lines.join('\n')}`,
    sender_kind: 'system',
    ...addressing,
  });
}
