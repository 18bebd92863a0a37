import { lstatSync, readdirSync } from 'node:fs';
import { resolveAgentName } from '../../core/agents/lookup.ts';
import { enqueueNotice } from '../../core/messaging/enqueue.ts';
import { resolveRecipients } from '../../core/messaging/recipients.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { type ForwardResult, forwardLines } from './forward.ts';
import { parseInboxOwner } from './inbox-directory.ts';
import { type InboxCursor, initialCursor, loadInboxCursor, readNextLines, saveInboxCursor } from './tail.ts';

/** The read state of another agent's inbox file. */
interface InboxState {
  readonly name: string;
  readonly owner: string;
  cursor: InboxCursor;
  /** The file's state when it was last read to its end. */
  lastRead?: { readonly size: number; readonly changedAt: number; readonly incompleteLineNumber?: number };
  /** The last reported reason why its lines cannot be sent. */
  blockedReason?: string;
}

const maxInboxes = 1000;
const maxListedErrors = 10;
const incompleteLineTimeoutMs = 5000;

/** Sends the lines that the agent appends to other agents' inbox files. */
export class InboxCollector {
  readonly #runtime: RuntimeContext;
  readonly #agent: Agent;
  readonly #report: (line: string) => void;
  #inboxes: readonly InboxState[] = [];

  constructor(runtime: RuntimeContext, agent: Agent, report: (line: string) => void) {
    this.#runtime = runtime;
    this.#agent = agent;
    this.#report = report;
  }

  /** Forwards one batch of lines from each inbox file in the working directory. Returns true if more lines remain. */
  async collectLines(): Promise<boolean> {
    const inboxesByName = new Map(this.#inboxes.map((inbox) => [inbox.name, inbox]));
    const names = readdirSync('.').filter((name) => parseInboxOwner(name));
    if (names.length > maxInboxes)
      throw new HcomError(`the inbox directory has over ${maxInboxes} inboxes. Remove some.`);
    this.#inboxes = names.map((name) => inboxesByName.get(name) ?? createInboxState(name));
    let hasMore = false;
    for (const inbox of this.#inboxes) {
      try {
        if (!this.#isOwnInbox(inbox) && (await this.#collectFromInbox(inbox))) hasMore = true;
      } catch (error) {
        if (!(error instanceof HcomError)) throw error;
        this.#reportBlocked(inbox, error.message.split('\n')[0] ?? '');
      }
    }
    return hasMore;
  }

  async #collectFromInbox(inbox: InboxState): Promise<boolean> {
    const { store } = this.#runtime;
    const { name, owner, lastRead } = inbox;
    const { size, ctimeMs: changedAt } = lstatSync(name);
    if (size === lastRead?.size && changedAt === lastRead.changedAt) {
      const isStalled = lastRead.incompleteLineNumber && Date.now() - changedAt > incompleteLineTimeoutMs;
      if (isStalled)
        this.#reportBlocked(inbox, `line ${lastRead.incompleteLineNumber} is not yet a complete JSON object in UTF-8.`);
      return false;
    }
    // A change with the same size is an in-place edit, which may precede the bytes that the fingerprint covers.
    const { lines, cursor, hasMore } = readNextLines(name, size === lastRead?.size ? initialCursor : inbox.cursor);
    let incompleteLineNumber: number | undefined;
    if (lines.length > 0) {
      // Throws if the recipient does not exist, which leaves the lines unread until it does.
      resolveRecipients(store, { from: this.#agent.name, isRestricted: false }, { targets: [owner] });
      ({ incompleteLineNumber } = await store.writeDurably(() =>
        this.#reportForwardResult(inbox, forwardLines(this.#runtime, this.#agent, owner, lines)),
      ));
    }
    if (cursor.fingerprint !== inbox.cursor.fingerprint || cursor.offset !== inbox.cursor.offset)
      saveInboxCursor(owner, cursor);
    Object.assign(inbox, {
      cursor,
      lastRead: hasMore ? undefined : { size, changedAt, incompleteLineNumber },
      blockedReason: undefined,
    });
    return hasMore;
  }

  #reportForwardResult({ name, owner }: InboxState, forwarded: ForwardResult): ForwardResult {
    const { messageIds, errors } = forwarded;
    for (const id of messageIds) this.#report(`#${id} sent to ${toSingleLine(owner, 80)}`);
    const overflowNote = errors.length > maxListedErrors ? [`So were ${errors.length - maxListedErrors} more.`] : [];
    if (errors.length > 0) this.#notifyAgent(name, [...errors.slice(0, maxListedErrors), ...overflowNote].join(' '));
    return forwarded;
  }

  #reportBlocked(inbox: InboxState, blockedReason: string): void {
    if (blockedReason !== inbox.blockedReason)
      this.#notifyAgent(inbox.name, `It waits: ${toSingleLine(blockedReason, 400)}`);
    inbox.blockedReason = blockedReason;
  }

  /** Sends the error to the agent's inbox, and prints it for the user. */
  #notifyAgent(fileName: string, errorMessage: string): void {
    const text = `${toSingleLine(fileName, 120)}: ${errorMessage}`;
    enqueueNotice(this.#runtime.store, this.#agent.name, text);
    this.#report(text);
  }

  #isOwnInbox({ owner }: InboxState): boolean {
    return resolveAgentName(this.#runtime.store, owner)?.name === this.#agent.name;
  }
}

function createInboxState(name: string): InboxState {
  const owner = parseInboxOwner(name) ?? name;
  return { name, owner, cursor: loadInboxCursor(owner) };
}
