import { userName } from '../../../../core/agents/names.ts';
import { describeReceipt, listReceipts, type Receipt } from '../../../../core/messaging/receipts.ts';
import { HcomError } from '../../../../lib/errors.ts';
import { toSingleLine } from '../../../../lib/text/format.ts';
import { stringifySorted } from '../../../../lib/text/json.ts';
import { formatTable } from '../../../../lib/text/table.ts';
import { searchEvents } from '../../../../store/event-search.ts';
import { findMessage } from '../../../../store/messages.ts';
import { parseNonNegativeInteger, parseOperand } from '../../../input/value-parsers.ts';
import type { Command } from '../../command.ts';

interface Options {
  readonly last?: number;
  readonly from?: string;
  readonly json?: boolean;
}

export const command: Command<Options> = {
  usage: ['receipts [ID]'],
  summary: 'Show the delivery state of messages',
  details: 'For each recipient: queued, held (and why), delivered, answered or expired. Without an id, your latest.',
  options: [
    ['--last <count>', 'how many of your messages (default 10)', parseNonNegativeInteger],
    ['--from <name>', "that sender's messages instead of yours"],
    ['--json', 'an array with an object for each recipient'],
  ],
  examples: ['hcom receipts', 'hcom receipts 42 --json'],
  maxOperands: 1,

  run({ runtime: { store }, writeStdout }, { options, operands: [idOperand], getCaller }) {
    const requestedMessage =
      idOperand === undefined
        ? undefined
        : findMessage(store, parseOperand(idOperand.replace('#', ''), parseNonNegativeInteger));
    if (idOperand !== undefined && !requestedMessage)
      throw new HcomError(`there is no message #${idOperand}. See: hcom receipts`);
    const from = [options.from ?? getCaller().agent?.name ?? userName];
    const messages = requestedMessage ? [requestedMessage] : searchEvents(store, { from }, options.last ?? 10);
    if (options.json) {
      writeStdout(`${stringifySorted(messages.flatMap(({ id }) => listReceipts(store, id).map(toReceiptJson)))}\n`);
      return 0;
    }
    for (const { id, data } of messages) {
      const rows = listReceipts(store, id).map((receipt) => [`  ${receipt.recipient}`, describeReceipt(receipt)]);
      writeStdout(`#${id} ${toSingleLine(String(data.text), 70)}\n${formatTable(rows) || '  stored, for no agent\n'}`);
    }
    if (messages.length === 0) writeStdout(`${from} has sent nothing.\n`);
    return 0;
  },
};

function toReceiptJson({ messageId, recipient, state, blocker, answerId }: Receipt): object {
  const blockerFields = { reason: blocker?.reason ?? null, explanation: blocker?.explanation ?? null };
  return { id: messageId, recipient, state, ...blockerFields, answer_id: answerId ?? null };
}
