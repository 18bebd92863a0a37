import { constants, fsyncSync, writeFileSync } from 'node:fs';
import { resolveDisplayName } from '../../core/agents/names.ts';
import { createBulkReader } from '../../core/lifecycle/listen.ts';
import { deliverMessages } from '../../core/messaging/deliver.ts';
import { messageTypes } from '../../core/messaging/message-types.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findLineIdByMessage } from '../../store/bridges.ts';
import type { Message } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { getInboxFileName, readRange, withRegularFile } from './inbox-directory.ts';

const appendFlags = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT;

/** Appends the agent's unread messages to its inbox file, and returns them. */
export async function deliverToInbox(store: Store, agent: Agent): Promise<readonly Message[]> {
  const { name } = agent;
  const formatLines = (messages: readonly Message[]): string =>
    messages.map((message) => `${JSON.stringify(toInboxLine(store, name, message))}\n`).join('');
  const reader = createBulkReader(formatLines, async ({ text }) => appendOnce(getInboxFileName(name), text));
  return (await deliverMessages(store, agent, reader))?.messages ?? [];
}

/** Creates the inbox file if it is missing. Throws if it cannot be appended to. */
export function ensureInboxFile(name: string): void {
  withRegularFile(getInboxFileName(name), appendFlags, () => {});
}

/** Skips lines already at the end of the file: a crash between the append and its receipt redelivers them. */
function appendOnce(fileName: string, text: string): void {
  withRegularFile(fileName, appendFlags, (file, size) => {
    const tail = readRange(file, size - Buffer.byteLength(text), size).toString();
    const existingLines = new Set(tail.split('\n'));
    const missingLines = text.split('\n').filter((line) => line && !existingLines.has(line));
    const separator = tail === '' || tail.endsWith('\n') ? '' : '\n';
    writeFileSync(file, separator + missingLines.map((line) => `${line}\n`).join(''));
    fsyncSync(file);
  });
}

function toInboxLine(store: Store, name: string, { id, timestamp, data }: Message): object {
  const { message_type, intent, expires_at, reply_to_local: parent } = data;
  const hours = expires_at === undefined ? undefined : (Date.parse(expires_at) - Date.parse(timestamp)) / 3_600_000;
  return {
    id: `hcom-${id}`,
    timestamp,
    type: messageTypes.find((type) => type === message_type) ?? (intent === 'request' ? 'question' : 'notify'),
    from: data.sender_kind === 'instance' ? resolveDisplayName(store, data.from) : data.from,
    via: data.via,
    content: data.text,
    ttl_hours: hours === undefined ? null : Number(hours.toPrecision(3)),
    in_reply_to: parent === undefined ? undefined : (findLineIdByMessage(store, name, parent) ?? `hcom-${parent}`),
    attachments: data.attachments,
    ...data.viewing,
    intent,
    thread: data.thread,
    bundle_id: data.bundle_id,
  };
}
