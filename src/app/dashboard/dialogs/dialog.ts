import type { CallerProcess } from '../../../core/agents/caller.ts';
import type { RuntimeContext } from '../../../core/runtime/runtime-context.ts';
import { getErrorMessage, HcomError } from '../../../lib/errors.ts';
import { truncateText } from '../../../lib/text/format.ts';
import { explainStoreError } from '../../../store/open.ts';
import { runChildCommand } from '../../use-cases/child-command.ts';
import type { Key } from '../display/keys.ts';
import { createSpan, type Line, type Size, wrapLine } from '../display/line.ts';
import type { AppHost } from '../display/run-app.ts';
import type { QueryCache } from '../query-cache.ts';
import { type Hint, renderPanelHeading, styles } from '../views/theme.ts';

export interface DialogContext {
  readonly runtime: RuntimeContext;
  readonly origin: CallerProcess;
  readonly queryCache: QueryCache;
  readonly host: AppHost;
  /** Closes the dialog and shows `notice` in the footer. */
  close(notice?: string): void;
}

const maxErrorRows = 4;

/** A modal dialog: it receives every key until closed. If its command fails, it stays open with its input intact. */
export abstract class Dialog {
  protected readonly context: DialogContext;
  protected errorMessage = '';
  #isBusy = false;
  #wasDismissed = false;
  abstract readonly title: string;
  abstract readonly hints: readonly Hint[];

  constructor(context: DialogContext) {
    this.context = context;
  }

  handleKey(key: Key): void {
    if (key.name === 'Escape' || key.name === 'C-c') {
      this.#wasDismissed = true;
      this.context.close();
    } else if (!this.#isBusy) {
      this.errorMessage = '';
      this.handleInput(key);
    }
  }

  /** Returns at most `height` lines. */
  render({ width, height }: Size): Line[] {
    const paragraphs = this.errorMessage ? truncateText(this.errorMessage, width * maxErrorRows).split('\n') : [];
    const errorLines = paragraphs
      .flatMap((paragraph) => wrapLine([createSpan(paragraph, styles.urgent)], width - 2))
      .slice(0, Math.min(maxErrorRows, Math.max(1, height - 5)))
      .map((line) => [createSpan(' '), ...line]);
    const title = [createSpan(this.title, styles.strong), createSpan(this.#isBusy ? ' …' : '')];
    const body = this.renderBody({ width, height: Math.max(1, height - 1 - errorLines.length) });
    return [renderPanelHeading(title, width), ...body, ...errorLines].slice(0, height);
  }

  protected abstract handleInput(key: Key): void;

  protected abstract renderBody(size: Size): Line[];

  /** Shows the dialog as busy while `action` runs. Closes it with the notice that `action` returns, or shows its error. */
  protected async submit(action: () => Promise<string>): Promise<void> {
    const { runtime, host } = this.context;
    this.#isBusy = true;
    const notice = await action().catch((error) => {
      this.errorMessage = getErrorMessage(explainStoreError(error, () => runtime.paths.database));
    });
    this.#isBusy = false;
    // Closing the dialog does not cancel the action, so its error must still be shown.
    if (notice !== undefined || this.#wasDismissed) this.context.close(notice ?? this.errorMessage);
    host.redraw();
  }

  /** Runs a command in a session of its own, so that a launch or a kill finishes even if this popup closes. */
  protected async runDetached(argv: readonly string[], onLaunched?: (names: readonly string[]) => void): Promise<void> {
    const { runtime, origin } = this.context;
    const command = { argv, cwd: origin.cwd, env: origin.env, isDetached: true, onLaunched };
    const { exitCode, stdout, stderr, errorMessage } = await runChildCommand(runtime.paths, command);
    if (exitCode !== 0) throw new HcomError(errorMessage ?? ((stdout + stderr).trim() || `hcom ${argv[0]} failed.`));
  }
}
