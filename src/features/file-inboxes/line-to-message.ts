import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import mime from 'mime/lite';
import { resolveAgentName } from '../../core/agents/lookup.ts';
import { resolveMessageType } from '../../core/messaging/message-types.ts';
import type { SendRequest } from '../../core/messaging/send.ts';
import type { Sender } from '../../core/messaging/sender.ts';
import { HcomError } from '../../lib/errors.ts';
import { isPathWithin } from '../../lib/fs/real-path.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findMessageIdByLine } from '../../store/bridges.ts';
import { listDeliveries } from '../../store/deliveries.ts';
import type { Attachment } from '../../store/messages.ts';
import { listOpenRequests } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import type { InboxLine } from './inbox-line.ts';

export const maxAttachments = 100;

const hourMs = 3_600_000;
const maxTtlHours = 366 * 24;

/** Converts a line in the inbox file of `owner` to a send request. Throws an `HcomError` if it cannot be sent. */
export function lineToSendRequest(store: Store, agent: Agent, owner: string, line: InboxLine): SendRequest {
  const { from, image_type, depth, focus, attachments: paths = [] } = line;
  if (from !== undefined && resolveAgentName(store, from)?.name !== agent.name) {
    throw new HcomError(`every line in this directory is from ${agent.name}. Omit "from".`);
  }
  if (paths.length > maxAttachments) throw new HcomError(`a message takes up to ${maxAttachments} attachments.`);
  // A response often repeats the image options of its request.
  const viewing = line.type === 'multimodal-response' ? {} : { image_type, depth, focus };
  return {
    ...resolveMessageType(line.type, viewing, paths.length),
    text: line.content,
    targets: [owner],
    replyTo:
      line.in_reply_to === undefined ? undefined : findParentMessageId(store, agent.name, line.in_reply_to)?.toString(),
    ttlMs: getRemainingTtlMs(line),
    attachments: paths.length > 0 ? paths.map((path) => resolveWorkspaceAttachment(agent.directory, path)) : undefined,
  };
}

/** Any process that can write to the directory can add a line, so the sender is always restricted. */
export function createBridgeSender(store: Store, agent: Agent, { replyTo, intent }: SendRequest): Sender {
  // Replying to an open request is the only observable work, so it resets the chain depth. Other lines increase it.
  const isReply =
    replyTo !== undefined &&
    intent !== 'request' &&
    listOpenRequests(store, agent.name).some(({ messageId }) => String(messageId) === replyTo);
  return { from: agent.name, agent, author: isReply ? undefined : agent, isRestricted: true };
}

/** Throws the same error for a missing and a forbidden file, so that a line cannot probe paths outside `workspace`. */
export function resolveWorkspaceAttachment(workspace: string, reference: string): Attachment {
  const absolutePath = resolve(workspace, reference);
  const path = existsSync(absolutePath) ? realpathSync.native(absolutePath) : undefined;
  const stat = path && isPathWithin(path, workspace) ? statSync(path) : undefined;
  if (path && stat?.isFile())
    return { path, mime_type: mime.getType(path) ?? 'application/octet-stream', size: stat.size };
  throw new HcomError(`the attachment ${reference} is not a file within ${workspace}.`);
}

/**
 * `reference` names a received message or one of the agent's own lines. If neither, the line is sent without a parent.
 */
function findParentMessageId(store: Store, name: string, reference: string): number | undefined {
  const id = Number(/^(?:hcom-|#)?(\d{1,15})$/i.exec(reference)?.[1] ?? 0);
  const wasReceived = listDeliveries(store, id).some(({ recipient }) => recipient === name);
  return wasReceived ? id : findMessageIdByLine(store, name, reference);
}

function getRemainingTtlMs({ ttl_hours, timestamp }: InboxLine): number | undefined {
  if (!ttl_hours) return undefined;
  if (ttl_hours < 0) throw new HcomError('ttl_hours must be 0 or more.');
  const now = Date.now();
  const writtenAt = timestamp === undefined ? now : Math.min(now, parseTimestamp(timestamp));
  const remainingMs = writtenAt + ttl_hours * hourMs - now;
  if (remainingMs > 0) return ttl_hours > maxTtlHours ? undefined : remainingMs;
  throw new HcomError(`it has expired, by its timestamp and ttl_hours. The time is ${new Date(now).toISOString()}.`);
}

function parseTimestamp(timestamp: string | number): number {
  // Unix time in seconds reaches 1e11 in the year 5138; in milliseconds it did so in 1973.
  if (typeof timestamp === 'number') return timestamp < 1e11 ? timestamp * 1000 : timestamp;
  const time = /^\d{4}-\d\d-\d\d/.test(timestamp) ? Date.parse(timestamp) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new HcomError('timestamp must be written as in 2027-01-31T09:30:00Z.');
}
