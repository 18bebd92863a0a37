import { capturePanes, type Pane, type Screen } from '../../../terminals/index.ts';
import { Backoff } from '../../lib/async/backoff.ts';
import type { Line } from './display/line.ts';
import type { AppHost } from './display/run-app.ts';
import { parseStyledRows } from './display/styled-rows.ts';

export interface ScreenSnapshot {
  readonly screen: Screen;
  readonly lines: readonly Line[];
  readonly hasScrollback: boolean;
}

/** Each capture spawns a process, so the interval doubles up to `idle` while the screen is unchanged. */
const pollIntervalsMs = { afterKey: 15, changing: 200, idle: 2000 };

/** Polls the screen of one pane. */
export class ScreenPoller {
  readonly #host: AppHost;
  #target: { pane?: Pane; scrollback: number } = { scrollback: 0 };
  #snapshot: ScreenSnapshot | 'waiting' | 'lost' = 'waiting';
  readonly #interval = new Backoff({ initialMs: pollIntervalsMs.afterKey, maxMs: pollIntervalsMs.idle });
  #timer: NodeJS.Timeout | undefined;
  #isCapturing = false;
  #lastCaptureKey = '';

  constructor(host: AppHost) {
    this.#host = host;
  }

  /** Makes `pane` the polling target and returns its latest snapshot. Polling stops while `pane` is undefined. */
  watchPane(pane: Pane | undefined, scrollback = 0): ScreenSnapshot | 'waiting' | 'lost' {
    const isOtherPane = pane?.ownershipToken !== this.#target.pane?.ownershipToken;
    if (isOtherPane) this.#snapshot = 'waiting';
    if (isOtherPane || scrollback !== this.#target.scrollback) {
      this.#target = { pane, scrollback };
      this.#lastCaptureKey = '';
      this.resetInterval();
    }
    return this.#snapshot;
  }

  resetInterval(): void {
    this.#interval.reset();
    this.#scheduleCapture();
  }

  #scheduleCapture(): void {
    clearTimeout(this.#timer);
    if (this.#isCapturing || !this.#target.pane || this.#host.signal.aborted) return;
    this.#timer = setTimeout(() => this.#captureScreen(), this.#interval.takeDelayMs());
  }

  async #captureScreen(): Promise<void> {
    const target = this.#target;
    this.#isCapturing = true;

    const [screen] = await capturePanes(target.pane ? [target.pane] : [], target);
    this.#isCapturing = false;
    const captureKey = JSON.stringify([target, screen]);
    if (target === this.#target && captureKey !== this.#lastCaptureKey) {
      this.#lastCaptureKey = captureKey;
      this.#snapshot = screen
        ? { screen, lines: parseStyledRows(screen.rows), hasScrollback: target.scrollback > 0 }
        : 'lost';
      this.#interval.reset(pollIntervalsMs.changing);
      this.#host.redraw();
    }
    this.#scheduleCapture();
  }
}
