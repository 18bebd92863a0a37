import { requireAgent } from '../../../../core/agents/lookup.ts';
import { getDisplayName, userName } from '../../../../core/agents/names.ts';
import { formatPlainMessage } from '../../../../core/messaging/envelope.ts';
import { takePage } from '../../../../lib/text/page.ts';
import { iterateUnreadMessages } from '../../../../store/deliveries.ts';
import { listMessagesToUser, type Message } from '../../../../store/messages.ts';
import type { Store } from '../../../../store/store.ts';
import { parseNonNegativeInteger } from '../../../input/value-parsers.ts';
import { formatAddressees, formatMessagesAsJsonLines } from '../../../output/messages.ts';
import { requireMessage } from '../../../use-cases/inbox.ts';
import { printUntilClosed } from '../../broken-pipe.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly skip?: number;
  readonly last?: number;
  readonly json?: boolean;
}

interface MessageSource {
  readonly recipient: string;
  /** Oldest first. */
  readAfter(id: number): Iterable<Message>;
}

/** A mailbox can hold far more than the daemon should have in memory, or format without serving other requests. */
const pageLimits = { maxItems: 2000, maxCharacters: 500_000 };

export const command: Command<Options> = {
  usage: ['inbox [NAME]', 'inbox ID [--skip N]'],
  summary: 'Show unread messages without marking them as read',
  details: "With an id, it prints that message in full. In the user's shell, it shows the latest messages to @bigboss.",
  options: [
    ['--skip <characters>', 'skip this many characters of the message', parseNonNegativeInteger],
    ['--last <count>', 'how many messages to @bigboss to show (default 20)', parseNonNegativeInteger],
    ['--json', 'one line of JSON for each message'],
  ],
  examples: ['hcom inbox', 'hcom inbox coder-luna', 'hcom inbox 42'],
  maxOperands: 1,

  run(context, { options, operands: [nameOrId], getCaller }) {
    const { store } = context.runtime;
    const { recipient, readAfter } = /^#?\d+$/.test(nameOrId ?? '')
      ? selectMessage(store, Number(nameOrId?.replace('#', '')))
      : selectMailbox(store, nameOrId ?? getCaller().agent?.name, options.last ?? 20);
    const format = (messages: readonly Message[]): string =>
      options.json
        ? formatMessagesAsJsonLines(messages)
        : messages.map((message) => `${formatPlainMessage(store, message, recipient, options.skip)}\n`).join('');
    const readPage = (afterId: number): { items: Message[]; isFull: boolean } =>
      takePage(readAfter(afterId), ({ data }) => data.text.length, pageLimits);
    return printUntilClosed(async () => {
      let page = readPage(0);
      if (page.items.length === 0 && !options.json) context.writeStderr(`No unread messages for ${recipient}.\n`);
      for (; page.isFull; page = readPage(page.items.at(-1)?.id ?? 0))
        await context.writeAndFlush({ stdout: format(page.items) });
      context.writeStdout(format(page.items));
    });
  },
};

function selectMessage(store: Store, id: number): MessageSource {
  const message = requireMessage(store, id);
  return { recipient: formatAddressees(store, message), readAfter: (afterId) => (afterId < id ? [message] : []) };
}

function selectMailbox(store: Store, name: string | undefined, last: number): MessageSource {
  if (name === undefined || name.replace('@', '') === userName) {
    const messages = listMessagesToUser(store, last);
    return { recipient: userName, readAfter: (afterId) => messages.filter(({ id }) => id > afterId) };
  }
  const agent = requireAgent(store, name);
  return {
    recipient: getDisplayName(agent),
    readAfter: (afterId) => iterateUnreadMessages(store, agent.name, afterId),
  };
}
