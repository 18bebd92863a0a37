import { formatCount } from '../../lib/text/format.ts';
import { saveDigest, withdrawDigest } from '../../store/digests.ts';
import type { Store } from '../../store/store.ts';
import { enqueueNotice, type NoticeOptions } from '../messaging/enqueue.ts';

const maxLines = 10;

/** Sends a notice, merging it with an unread notice on the same `topic` so that a busy agent receives only one. */
export function postDigest(
  store: Store,
  to: string,
  topic: string,
  newLines: readonly string[],
  { from, wakes = true }: NoticeOptions = {},
): void {
  store.write(() => {
    const unread = withdrawDigest(store, to, topic) ?? { lines: [], total: 0, wakes: false };
    const lines = [...new Set([...unread.lines, ...newLines])];
    const total = unread.total + lines.length - unread.lines.length;
    const digest = { lines: lines.slice(-maxLines), total, wakes: wakes || unread.wakes };
    const droppedCount = total - digest.lines.length;
    const footer =
      droppedCount > 0 ? [`and ${formatCount(droppedCount, 'earlier notice')} like these; see: hcom events`] : [];
    const messageId = enqueueNotice(store, to, [...digest.lines, ...footer].join('\n'), { from, wakes: digest.wakes });
    if (messageId !== undefined) saveDigest(store, to, topic, messageId, digest);
  });
}
