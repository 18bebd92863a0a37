import { formatEventSummary } from '../../core/events/format.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import { collisionSeconds, type EditConflict, listEarlierEditConflicts } from '../../store/edits.ts';
import { listEventsInRange } from '../../store/event-search.ts';
import type { LogEvent } from '../../store/events.ts';
import type { Store } from '../../store/store.ts';
import type { Subscription } from '../../store/subscriptions.ts';
import type { SubscriptionMatch } from './match.ts';

export interface SubscriptionNotice {
  readonly event: LogEvent;
  readonly line: string;
}

const noticeDeliveryContext = 'deliver:[hcom-events]';

/** Formats subscription matches as notices, and deduplicates collisions. */
export class NoticeFormatter {
  readonly #store: Store;
  /** When each collision was last reported. Two agents that share a file collide on every edit. */
  readonly #collisionReportTimes = new Map<string, number>();
  readonly #conflictCache = new WeakMap<LogEvent, EditConflict[]>();

  constructor(store: Store) {
    this.#store = store;
  }

  formatNotices({ subscription, events }: SubscriptionMatch): SubscriptionNotice[] {
    const notices = events.flatMap((event) =>
      subscription.query.collision
        ? this.#formatCollisions(subscription, event).map((line) => ({ event, line }))
        : { event, line: `[sub:${subscription.id}] | ${formatEventSummary(event)}` },
    );
    return subscription.isOnce ? notices.slice(0, 1) : notices;
  }

  #formatCollisions(subscription: Subscription, event: LogEvent): string[] {
    const { id, owner } = subscription;
    const conflicts = this.#conflictCache.get(event) ?? listEarlierEditConflicts(this.#store, event.id);
    this.#conflictCache.set(event, conflicts);
    return conflicts
      .filter(({ editor }) => !('preset' in subscription) || [editor, event.instance].includes(owner))
      .filter(({ editor, path }) =>
        this.#markCollisionReported([owner, path, ...[editor, event.instance].sort()].join('\0')),
      )
      .map(({ editor, path }) => {
        const description = `${event.instance} and ${editor} both edited ${toSingleLine(path, 500)}`;
        return `⚠️ COLLISION [sub:${id}] #${event.id}: ${description}`;
      });
  }

  /** Returns false if `collisionKey` was already reported within `collisionSeconds`. */
  #markCollisionReported(collisionKey: string): boolean {
    const now = performance.now();
    for (const [reportedKey, reportedAt] of this.#collisionReportTimes) {
      if (now - reportedAt < collisionSeconds * 1000) break;
      this.#collisionReportTimes.delete(reportedKey);
    }
    if (this.#collisionReportTimes.has(collisionKey)) return false;
    this.#collisionReportTimes.set(collisionKey, now);
    return true;
  }
}

/**
 * True if the event is only an agent reading a notice, or returning to idle directly afterwards. Such an event must
 * not wake a subscriber, or two agents subscribed to each other would wake each other indefinitely.
 */
export function isCausedByNotice(store: Store, { id, type, instance, data }: LogEvent): boolean {
  if (type !== 'status' || data.status !== 'listening') return data.context === noticeDeliveryContext;
  const range = { afterId: 0, upToId: id - 1, limit: 10, from: 'newest' } as const;
  const recentEvents = listEventsInRange(store, { agent: [instance] }, range).filter((event) => event.type !== 'life');
  const noticeCount = recentEvents.findIndex((event) => event.data.context !== noticeDeliveryContext);
  return noticeCount > 0 && recentEvents[noticeCount]?.data.status === 'listening';
}
