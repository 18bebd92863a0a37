import { HcomError } from '../../lib/errors.ts';
import type { Intent, MessageData } from '../../store/messages.ts';

/** The message types, and the default intent of each. */
const defaultIntents = {
  memory: 'inform',
  task: 'request',
  notify: 'inform',
  question: 'request',
  handoff: 'request',
  'multimodal-request': 'request',
  'multimodal-response': 'inform',
} as const satisfies Record<string, Intent>;

export type MessageType = keyof typeof defaultIntents;

export const messageTypes = Object.keys(defaultIntents) as MessageType[];

/** The type of a worker's reply when its command has failed. No sender can choose it. */
export const errorMessageType = 'error';

export type ImageOptions = NonNullable<MessageData['viewing']>;

export interface MessageTypeFields {
  readonly intent?: Intent;
  readonly messageType?: MessageType;
  readonly viewing?: ImageOptions;
}

const maxFieldLength = 1000;

/** Validates the type and image options of a send request. `fields` without a `type` imply `multimodal-request`. */
export function resolveMessageType(
  type: MessageType | undefined,
  fields: ImageOptions,
  attachmentCount: number,
): MessageTypeFields {
  const providedFields = Object.entries(fields).filter(([, value]) => value);
  const messageType = type ?? (providedFields.length > 0 ? 'multimodal-request' : undefined);
  if (messageType === undefined) return {};
  const isMultimodalRequest = messageType === 'multimodal-request';
  if (isMultimodalRequest && attachmentCount === 0) throw new HcomError('a multimodal-request needs a file attached.');
  for (const [name, value] of providedFields) {
    if (!isMultimodalRequest) throw new HcomError(`${name} belongs to a multimodal-request, not to a ${messageType}.`);
    if (value.length > maxFieldLength || /\p{Cc}/u.test(value)) {
      throw new HcomError(`${name} takes one line of up to ${maxFieldLength} characters.`);
    }
  }
  return {
    intent: defaultIntents[messageType],
    messageType,
    viewing: providedFields.length > 0 ? Object.fromEntries(providedFields) : undefined,
  };
}
