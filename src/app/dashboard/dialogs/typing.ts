import { type Input, sendPaneInput } from '../../../../terminals/index.ts';
import { getDisplayName } from '../../../core/agents/names.ts';
import { getErrorMessage } from '../../../lib/errors.ts';
import { isRunning } from '../../../lib/process/process-table.ts';
import type { Agent } from '../../../store/agent-record.ts';
import type { Key } from '../display/keys.ts';
import type { Line } from '../display/line.ts';
import type { ScreenPoller } from '../screen-poller.ts';
import { Dialog, type DialogContext } from './dialog.ts';

/** Sent by name, because their byte sequences depend on the cursor key mode of the agent's terminal. */
const modeDependentKeys = new Set(['Up', 'Down', 'Left', 'Right', 'Home', 'End']);

/** Forwards every key to one agent. Stays open if the agent exits, so further typing triggers no key binding. */
export class TypingDialog extends Dialog {
  readonly #agent: Agent;
  readonly #screenPoller: ScreenPoller;
  readonly #inputQueue: Input[] = [];
  #isSending = false;
  readonly title: string;
  readonly hints = [['Ctrl-\\', 'stop typing; every other key goes to the agent']] as const;

  constructor(context: DialogContext, agent: Agent, screenPoller: ScreenPoller) {
    super(context);
    this.#agent = agent;
    this.#screenPoller = screenPoller;
    this.title = `Typing into ${getDisplayName(agent)}`;
  }

  override handleKey(key: Key): void {
    if (key.name === 'C-\\') this.context.close();
    else this.handleInput(key);
  }

  protected handleInput({ name, text, raw }: Key): void {
    const last = this.#inputQueue.at(-1);
    if (name === 'Paste') this.#inputQueue.push({ paste: raw });
    else if (text === undefined) this.#inputQueue.push(modeDependentKeys.has(name) ? { key: name } : { raw });
    else if (last && 'raw' in last && !/\p{Cc}/u.test(last.raw))
      this.#inputQueue.splice(-1, 1, { raw: last.raw + text });
    else this.#inputQueue.push({ raw });
    if (!this.#isSending) void this.#flushInputQueue();
  }

  protected renderBody(): Line[] {
    return [];
  }

  async #flushInputQueue(): Promise<void> {
    this.#isSending = true;
    for (let input = this.#inputQueue.shift(); input; input = this.#inputQueue.shift()) {
      this.errorMessage = await this.#sendInput(input).catch(getErrorMessage);
      // Drop the queued input: it could have a different effect without the key that failed.
      if (this.errorMessage) this.#inputQueue.length = 0;
      this.#screenPoller.resetInterval();
    }
    this.#isSending = false;
    this.context.host.redraw();
  }

  /** Returns an error message, or an empty string on success. */
  async #sendInput(input: Input): Promise<string> {
    const { name, pane, process } = this.#agent;
    if (!this.context.queryCache.findAgent(name) || (process && !isRunning(process)))
      return 'The agent has exited. Input was not sent.';
    return pane && (await sendPaneInput(pane, input))
      ? ''
      : 'Input was not sent: the pane is in copy mode or has input disabled.';
  }
}
