import { type EventRow, type LogEvent, parseEvent } from './events.ts';
import type { Store } from './store.ts';

export type Intent = 'request' | 'inform' | 'ack';

export interface Attachment {
  readonly path: string;
  readonly mime_type: string;
  readonly size: number;
}

/** The `data` of a message event. Scripts read these names. */
export interface MessageData {
  readonly from: string;
  readonly text: string;
  readonly sender_kind: 'instance' | 'external' | 'system';
  readonly scope: 'broadcast' | 'mentions';
  readonly delivered_to: readonly string[];
  readonly mentions: readonly string[];
  /** The actual sender, if it used another name in `from`. */
  readonly via?: string;
  readonly intent?: Intent;
  readonly thread?: string;
  readonly reply_to?: string;
  readonly reply_to_local?: number;
  readonly attachments?: readonly Attachment[];
  readonly expires_at?: string;
  readonly bundle_id?: string;
  /** A category for recipients that filter their messages: `task`, `handoff`. */
  readonly message_type?: string;
  /** How to analyze the images of a `multimodal-request`. */
  readonly viewing?: { readonly image_type?: string; readonly depth?: string; readonly focus?: string };
  /** The chain depth: its position in a chain of messages with no tool call or user input in between. */
  readonly round?: number;
}

export type Message = LogEvent<MessageData>;

export function findMessage(store: Store, id: number): Message | undefined {
  const row = store.get<EventRow>("SELECT * FROM events WHERE id = ? AND type = 'message'", id);
  return row && parseEvent<MessageData>(row);
}

/** The latest messages that name `@bigboss`, oldest first. */
export function listMessagesToUser(store: Store, limit: number): Message[] {
  const rows = store.all<EventRow>(
    `SELECT * FROM events INDEXED BY messages_to_person
     WHERE type = 'message' AND data ->> 'mentions' LIKE '%"bigboss"%' ORDER BY id DESC LIMIT ?`,
    limit,
  );
  return rows.reverse().map(parseEvent<MessageData>);
}
