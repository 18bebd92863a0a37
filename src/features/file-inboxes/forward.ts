import { sendInTransaction } from '../../core/messaging/send.ts';
import type { RuntimeContext } from '../../core/runtime/runtime-context.ts';
import { HcomError } from '../../lib/errors.ts';
import { toSingleLine } from '../../lib/text/format.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findLiveRun } from '../../store/agents.ts';
import { isLineKnown, recordBridgeLine } from '../../store/bridges.ts';
import { computeDigest } from './digest.ts';
import { LineSyntaxError, parseInboxLine } from './inbox-line.ts';
import { createBridgeSender, lineToSendRequest } from './line-to-message.ts';
import type { RawLine } from './tail.ts';

export interface ForwardResult {
  readonly messageIds: number[];
  /** One sentence per skipped line. */
  readonly errors: string[];
  /** The line number of a last line that is still being written. */
  incompleteLineNumber?: number;
}

/**
 * Sends `lines` from the inbox file of `owner`. Call it in a transaction: each line is recorded in the same commit, so
 * one that is read again after a crash or a rewrite is neither sent nor reported twice.
 */
export function forwardLines(
  runtime: RuntimeContext,
  agent: Agent,
  owner: string,
  lines: readonly RawLine[],
): ForwardResult {
  const { store } = runtime;
  const forwarded: ForwardResult = { messageIds: [], errors: [] };
  const computeLineKey = (...parts: unknown[]): string =>
    computeDigest(JSON.stringify([owner.toLowerCase(), ...parts]));
  const author = findLiveRun(store, agent) ?? agent;
  for (const { number, bytes, isTerminated } of lines) {
    const errorKey = computeLineKey(computeDigest(bytes));
    try {
      const line = parseInboxLine(bytes);
      if (!line) continue;
      // `line.id` alone is not unique: an agent that has truncated its file may count from 1 again.
      const lineKey = computeLineKey(line.id, line.timestamp, line.content);
      if (isLineKnown(store, agent.name, lineKey) || isLineKnown(store, agent.name, errorKey)) continue;
      const sendRequest = lineToSendRequest(store, agent, owner, line);
      const { id } = sendInTransaction(runtime, createBridgeSender(store, author, sendRequest), sendRequest);
      recordBridgeLine(store, agent.name, lineKey, { lineId: line.id, messageId: id });
      forwarded.messageIds.push(id);
    } catch (error) {
      if (!(error instanceof HcomError)) throw error;
      // A complete JSON object needs no line terminator, which many editors omit.
      if (error instanceof LineSyntaxError && !isTerminated) forwarded.incompleteLineNumber = number;
      else if (!isLineKnown(store, agent.name, errorKey)) {
        recordBridgeLine(store, agent.name, errorKey);
        forwarded.errors.push(`Line ${number} was skipped: ${toSingleLine(error.message, 400)}`);
      }
    }
  }
  return forwarded;
}
