import { identifyCaller } from '../../../core/agents/caller.ts';
import { userName } from '../../../core/agents/names.ts';
import { resolveSender } from '../../../core/messaging/sender.ts';
import { isSandboxed, startDaemon } from '../../../core/runtime/start-daemon.ts';
import { formatCount, toSingleLine } from '../../../lib/text/format.ts';
import type { Message } from '../../../store/messages.ts';
import { formatSendResult } from '../../output/messages.ts';
import type { SendInput } from '../../use-cases/send.ts';
import { submitMessage } from '../../use-cases/send.ts';
import type { Key } from '../display/keys.ts';
import { createSpan, type Line, type Size } from '../display/line.ts';
import { renderChoices, renderNote } from '../views/theme.ts';
import { Dialog, type DialogContext } from './dialog.ts';
import { TextField } from './text-field.ts';

export interface WriteOptions {
  readonly initialText?: string;
  readonly replyTo?: Message;
  /** Appended to the typed message. */
  readonly quote?: string;
}

const maxRows = 6;

/** Composes a message from the user: `@` targets followed by the body. */
export class WriteDialog extends Dialog {
  readonly #options: WriteOptions;
  readonly #field: TextField;
  #candidateIndex = 0;
  readonly title: string;
  readonly hints = [
    ['Enter', 'send'],
    ['Tab', 'complete @'],
    ['Ctrl-J', 'new line'],
    ['Esc', 'cancel'],
  ] as const;

  constructor(context: DialogContext, options: WriteOptions) {
    super(context);
    const { replyTo, initialText = replyTo ? '' : '@' } = options;
    this.#options = options;
    this.#field = new TextField(initialText);
    this.title = replyTo
      ? `Reply to #${replyTo.id} of ${context.queryCache.getDisplayName(replyTo.data.from)}`
      : 'Write';
  }

  protected handleInput(key: Key): void {
    const candidates = this.#listCandidates();
    const step = key.name === 'Down' ? 1 : key.name === 'Up' ? candidates.length - 1 : 0;
    const candidate = candidates[this.#candidateIndex];
    this.#candidateIndex = step ? (this.#candidateIndex + step) % candidates.length || 0 : 0;
    // Enter completes like Tab while the field contains only targets and the last one is unfinished.
    const isCompleting = key.name === 'Tab' || (key.name === 'Enter' && /^\s*(@\S+\s+)*@\S*$/.test(this.#field.text));
    if (isCompleting && candidate)
      this.#field.beforeCursor = this.#field.beforeCursor.replace(/@[\w:-]*$/, `@${candidate} `);
    else if (key.name === 'Enter') this.#sendMessage();
    else if (key.name === 'C-j' || key.name === 'M-Enter') this.#field.beforeCursor += '\n';
    // The field is prefilled with `@`, so ignore a second one typed by the user.
    else if (key.name !== '@' || this.#field.text !== '@') this.#field.handleKey(key);
  }

  protected renderBody({ width, height }: Size): Line[] {
    const { quote } = this.#options;
    const footerLines = [
      ...(quote
        ? [renderNote(`with ${formatCount(quote.trimEnd().split('\n').length, 'line')}: ${toSingleLine(quote, width)}`)]
        : []),
      renderChoices(
        this.#listCandidates().map((name) => `@${name}`),
        this.#candidateIndex,
        width,
      ),
    ];
    const rows = this.#field.render({
      width: width - 2,
      height: Math.max(1, Math.min(maxRows, height - footerLines.length)),
    });
    return [...rows.map((row) => [createSpan(' '), ...row]), ...footerLines];
  }

  /** Completion candidates for the `@word` at the cursor. A base name also matches its `tag-name` form. */
  #listCandidates(): string[] {
    const prefix = /(?:^|\s)@([\w:-]*)$/.exec(this.#field.beforeCursor.slice(-200))?.[1]?.toLowerCase();
    if (prefix === undefined) return [];
    const { names, tags } = this.context.queryCache;
    const all = [...(prefix ? [...tags, ...names] : [...names, ...tags]), 'all'];
    const getRank = (name: string): number =>
      [name === prefix, name.startsWith(prefix), name.includes(`-${prefix}`)].indexOf(true);
    return [0, 1, 2].flatMap((rank) => all.filter((name) => getRank(name.toLowerCase()) === rank));
  }

  #sendMessage(): void {
    const { replyTo, quote } = this.#options;
    const [targetsText = ''] = /^\s*(?:@[\w:-]+(?:\s+|$))*/.exec(this.#field.text) ?? [];
    const targets = targetsText.match(/\S+/g) ?? [];
    const input = [this.#field.text.slice(targetsText.length).trimEnd(), quote].filter(Boolean).join('\n\n');
    if (targets.length === 0 && !replyTo)
      this.errorMessage = 'No recipient. Start the message with @name, @tag or @all.';
    else if (input.trim() === '') this.errorMessage = 'The message is empty.';
    else
      void this.submit(() =>
        this.#sendAsUser({
          targets: targets.map((target) => target.slice(1)),
          text: input,
          replyTo: replyTo?.id.toString(),
        }),
      );
  }

  async #sendAsUser(input: SendInput): Promise<string> {
    const { runtime, origin } = this.context;
    // The daemon may have exited since the dashboard opened, and only it wakes the recipients.
    if (!isSandboxed(origin.env)) startDaemon(runtime.paths, origin.env);
    const caller = identifyCaller(runtime.store, origin);
    const sent = await submitMessage(runtime, { caller, sender: resolveSender(caller, userName), origin }, input);
    const { stdout, stderr } = formatSendResult(runtime.store, sent);
    return (stdout + stderr).trim();
  }
}
