import { focusPane, type Pane } from '../../../terminals/index.ts';
import type { CallerProcess } from '../../core/agents/caller.ts';
import { getDisplayName } from '../../core/agents/names.ts';
import { createTerminalContext } from '../../core/launch/terminal-context.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { getErrorMessage } from '../../lib/errors.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';

import { type ContextUsageGetter, createContextUsageGetter } from './context-usage.ts';
import type { Dialog, DialogContext } from './dialogs/dialog.ts';
import { TypingDialog } from './dialogs/typing.ts';
import type { Key } from './display/keys.ts';
import { createSpan, type Line, type Size } from './display/line.ts';
import type { App, AppHost } from './display/run-app.ts';
import { createLiveQueryCache } from './live-query-cache.ts';
import type { QueryCache } from './query-cache.ts';
import { ScreenPoller } from './screen-poller.ts';
import { ViewState } from './view-state.ts';
import { renderFrame } from './views/frame.ts';
import type { ScreenView } from './views/screen.ts';
import { type Hint, renderHints, styles } from './views/theme.ts';

export interface DashboardOptions {
  /** Runs the action that is bound to a key, when no dialog is open. */
  handleKey(dashboard: Dashboard, keyName: string): void;
  /** Running in a tmux popup, which covers the panes: quit after focusing a pane and on Escape. */
  readonly popup?: boolean;
  /** The CLI preselected in the spawn form. */
  readonly tool?: string;
}

// biome-ignore format: a table reads best with a row per line
const hints: Readonly<Record<'agents' | 'messages', readonly Hint[]>> = {
  agents: [['Enter', 'go to'], ['i', 'type'], ['e', 'write'], ['a', 'spawn'], ['K', 'kill'], ['Tab', 'tabs'], ['/', 'search'], ['q', 'quit'], ['?', 'keys']],
  messages: [['[ ]', 'mark'], ['r', 'reply'], ['t', 'thread'], ['/', 'search'], ['f', "agent's"], ['e', 'write'], ['Tab', 'tabs'], ['q', 'quit'], ['?', 'keys']],
};
const noticeDurationMs = 6000;
const scrollbackRows = 1000;

/** Full-screen view of all live agents. Key handlers are in `bindings.ts`. */
export class Dashboard implements App {
  readonly #runtime: RuntimeContext;
  readonly #origin: CallerProcess;
  readonly #getContextUsage: ContextUsageGetter;
  readonly host: AppHost;
  readonly options: DashboardOptions;
  readonly queryCache: QueryCache;
  readonly viewState: ViewState;
  readonly screenPoller: ScreenPoller;
  #dialog: Dialog | undefined;
  #notice: { text: string; expiresAt: number } | undefined;
  #statusAt: number | undefined;

  constructor(runtime: RuntimeContext, origin: CallerProcess, host: AppHost, options: DashboardOptions) {
    this.#runtime = runtime;
    this.#origin = origin;
    this.#getContextUsage = createContextUsageGetter(runtime, host);
    this.host = host;
    this.options = options;
    this.queryCache = createLiveQueryCache(runtime, host);
    this.viewState = new ViewState(this.queryCache);
    this.screenPoller = new ScreenPoller(host);
  }

  handleKey(key: Key): void {
    this.#notice = undefined;
    if (this.#dialog) this.#dialog.handleKey(key);
    else this.options.handleKey(this, key.name);
  }

  render({ width, height }: Size): Line[] {
    const dialog = this.#dialog?.render({ width, height: Math.max(1, height - 2) }) ?? [];
    const frameData = {
      queryCache: this.queryCache,
      viewState: this.viewState,
      screenView: this.#getScreenView(),
      getContextUsage: this.#getContextUsage,
    };
    return [
      ...renderFrame(frameData, { width, height: height - dialog.length - 1 }),
      ...dialog,
      this.#renderFooter(width),
    ];
  }

  /** Replaces the key hints with `text` until the next key press or `noticeDurationMs`. */
  showNotice(text: string): void {
    this.#notice = { text: toSingleLine(text, 500), expiresAt: Date.now() + noticeDurationMs };
    this.host.redraw();
  }

  openDialog(createDialog: (context: DialogContext) => Dialog): void {
    const close = (notice?: string): void => {
      if (this.#dialog === dialog) this.#dialog = undefined;
      if (notice) this.showNotice(notice);
    };
    const dialog = createDialog({
      runtime: this.#runtime,
      origin: this.#origin,
      queryCache: this.queryCache,
      host: this.host,
      close,
    });
    this.#dialog = dialog;
  }

  /** Shows a notice and returns undefined if the selected agent has no local pane. */
  findSelectedAgentWithPane(): (Agent & { readonly pane: Pane }) | undefined {
    const agent = this.viewState.selected?.agent;
    if (agent?.pane) return { ...agent, pane: agent.pane };
    if (agent) this.showNotice(`${getDisplayName(agent)} has no pane on this machine. Press e to write to it.`);
    return undefined;
  }

  async focusSelectedPane(): Promise<void> {
    const agent = this.findSelectedAgentWithPane();
    if (!agent) return;
    try {
      const { argv: [program, ...args] = [] } = await focusPane(
        agent.pane,
        createTerminalContext(this.#runtime, this.#origin),
      );
      if (program) {
        const { execaSync } = await import('../../lib/process/execa.ts');
        this.host.suspend(() => execaSync(program, args, { stdio: 'inherit', reject: false }));
      } else if (this.options.popup) this.host.quit();
    } catch (error) {
      this.showNotice(getErrorMessage(error));
    }
  }

  handleEscape(): void {
    const { viewState } = this;
    if (viewState.isScrolled) viewState.scrollToEnd();
    else if (viewState.tab === 'Messages' && Object.values(viewState.filter).some(Boolean)) viewState.filter = {};
    else if (viewState.isZoomed) viewState.isZoomed = false;
    else if (this.options.popup) this.host.quit();
  }

  #getScreenView(): ScreenView {
    const { viewState, screenPoller } = this;
    const agent = viewState.tab === 'Screen' ? viewState.selected?.agent : undefined;
    const snapshot = screenPoller.watchPane(agent?.pane, viewState.scrollOffset > 0 ? scrollbackRows : 0);
    if (agent?.statusAt !== this.#statusAt) screenPoller.resetInterval();
    this.#statusAt = agent?.statusAt;
    return { snapshot, showsCursor: this.#dialog instanceof TypingDialog };
  }

  #renderFooter(width: number): Line {
    if (this.#notice && Date.now() < this.#notice.expiresAt)
      return [createSpan(` ${this.#notice.text}`, styles.strong)];
    return renderHints(this.#dialog?.hints ?? hints[this.viewState.tab === 'Messages' ? 'messages' : 'agents'], width);
  }
}
