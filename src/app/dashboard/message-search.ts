import { getLastEventId } from '../../store/events.ts';
import { listMessagesFrom, type MessageFilter, type PageDirection } from '../../store/history.ts';
import type { Store } from '../../store/store.ts';

/**
 * Incremental search for messages that match a filter. A rare match requires a full log scan, and messages are
 * immutable, so each id range is searched only once across scrolling and new messages.
 */
export class MessageSearch {
  readonly #store: Store;
  readonly #filter: MessageFilter;
  /** All matching ids in the range (`#lowerId`, `#upperId`], newest first. */
  #ids: number[] = [];
  #upperId: number;
  #lowerId: number;

  constructor(store: Store, filter: MessageFilter) {
    this.#store = store;
    this.#filter = filter;
    this.#upperId = this.#lowerId = getLastEventId(store);
  }

  /** Returns up to `limit` matching ids, nearest to `id` first: `<= id` for `back`, `> id` for `forth`. */
  listIds(id: number, direction: PageDirection, limit: number): number[] {
    this.#searchNewer();
    const listOlderIds = (): number[] => this.#ids.filter((matchId) => matchId <= id);
    while (this.#lowerId > 0 && listOlderIds().length < limit) this.#searchOlder(limit);
    if (direction === 'back') return listOlderIds().slice(0, limit);
    return this.#ids
      .filter((matchId) => matchId > id)
      .reverse()
      .slice(0, limit);
  }

  #searchNewer(): void {
    const upperId = getLastEventId(this.#store);
    if (upperId === this.#upperId) return;
    const newer = this.#search(this.#upperId, 'forth', Infinity).filter((id) => id <= upperId);
    [this.#ids, this.#upperId] = [[...newer.reverse(), ...this.#ids], upperId];
  }

  #searchOlder(limit: number): void {
    const older = this.#search(this.#lowerId, 'back', limit);
    this.#ids.push(...older);
    this.#lowerId = (older[limit - 1] ?? 1) - 1;
  }

  #search(id: number, direction: PageDirection, limit: number): number[] {
    return listMessagesFrom(this.#store, this.#filter, id, direction, limit).map((message) => message.id);
  }
}
