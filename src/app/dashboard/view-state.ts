import type { OverviewWithPendingAction } from '../../features/notifications/pending-user-actions.ts';
import type { LogEvent } from '../../store/events.ts';
import { type MessageFilter, maxEventId, type PageDirection } from '../../store/history.ts';
import type { Message } from '../../store/messages.ts';
import type { QueryCache } from './query-cache.ts';

export const tabs = ['Screen', 'Messages', 'Activity'] as const;

export type Tab = (typeof tabs)[number];

/** Selection, tab, filter and scroll position. Stored as names and ids, so they are stable when agents change. */
export class ViewState {
  readonly #queryCache: QueryCache;
  #selectedName: string | undefined;
  #selectedIndex = 0;
  tab: Tab = 'Screen';
  filter: MessageFilter = {};
  /** Id of the last event shown in the Messages or Activity tab. */
  lastVisibleId = maxEventId;
  /** Number of rows that the Screen tab is scrolled back. */
  scrollOffset = 0;
  isZoomed = false;

  constructor(queryCache: QueryCache) {
    this.#queryCache = queryCache;
  }

  /** If the selected agent has stopped, selects the agent now at its index. */
  get selected(): OverviewWithPendingAction | undefined {
    const { agents } = this.#queryCache;
    const index = agents.findIndex(({ agent }) => agent.name === this.#selectedName);
    this.#selectedIndex = index >= 0 ? index : Math.max(0, Math.min(this.#selectedIndex, agents.length - 1));
    this.#selectedName = agents[this.#selectedIndex]?.agent.name;
    return agents[this.#selectedIndex];
  }

  /** The target of the reply and thread key bindings. */
  get markedMessage(): Message | undefined {
    return this.tab === 'Messages'
      ? this.#queryCache.listMessages(this.filter, this.lastVisibleId, 'back', 1)[0]
      : undefined;
  }

  get isScrolled(): boolean {
    return this.scrollOffset > 0 || this.lastVisibleId !== maxEventId;
  }

  selectAgent(name: string | undefined): void {
    this.#selectedName = name;
    if (this.filter.agent) this.filter = { ...this.filter, agent: name };
    if (this.tab !== 'Messages' || this.filter.agent) this.scrollToEnd();
  }

  moveSelection(rows: number): void {
    const { agents } = this.#queryCache;
    const index = this.selected ? Math.max(0, Math.min(this.#selectedIndex + rows, agents.length - 1)) : 0;
    this.selectAgent(agents[index]?.agent.name);
  }

  openTab(tab: Tab): void {
    this.tab = tab;
    this.scrollToEnd();
  }

  cycleTab(step: 1 | -1): void {
    this.openTab(tabs.at((tabs.indexOf(this.tab) + step) % tabs.length) ?? this.tab);
  }

  applyFilter(filter: MessageFilter): void {
    this.filter = { ...this.filter, ...filter };
    this.openTab('Messages');
  }

  scrollToEnd(): void {
    this.lastVisibleId = maxEventId;
    this.scrollOffset = 0;
  }

  /** Scrolls by `count` rows (Screen tab) or events. A negative `count` scrolls towards older content. */
  scroll(count: number): void {
    if (this.tab === 'Screen') this.scrollOffset = Math.max(0, this.scrollOffset - count);
    else if (count < 0) this.lastVisibleId = this.#listEvents('back', 1 - count).at(-1)?.id ?? maxEventId;
    else {
      const later = this.#listEvents('forth', count + 1);
      this.lastVisibleId = later.length > count ? (later.at(-2)?.id ?? maxEventId) : maxEventId;
    }
  }

  /** Called by `renderScreen`, which alone knows the number of scrollback rows. */
  clampScrollOffset(rows: number): void {
    this.scrollOffset = Math.min(this.scrollOffset, rows);
  }

  #listEvents(direction: PageDirection, limit: number): readonly LogEvent<unknown>[] {
    if (this.tab === 'Messages')
      return this.#queryCache.listMessages(this.filter, this.lastVisibleId, direction, limit);
    return this.#queryCache.listActivityEvents(this.selected?.agent.name ?? '', this.lastVisibleId, direction, limit);
  }
}
