import * as z from 'zod';
import type { MessageType } from '../../../core/messaging/message-types.ts';
import { messageTypes } from '../../../core/messaging/message-types.ts';
import { createChoiceParser, parseDurationMs, parseField } from '../../input/value-parsers.ts';
import type { SendInput } from '../../use-cases/send.ts';

/** An agent's name or a tag, with or without its `@`. */
export const targetSchema: z.ZodString = z.string().regex(/^@?\w[\w:-]*$/, 'must be a name or a tag');

/** The fields of a send request, shared by MCP and HTTP. */
export const sendRequestShape = {
  to: z
    .union([targetSchema, z.array(targetSchema)], 'must be a name or a tag, or a list of them')
    .optional()
    .describe('Names or tags; bigboss is the user, all is everyone'),
  text: z.string(),
  intent: z.enum(['request', 'inform', 'ack']).optional(),
  reply_to: z.int().optional().describe('The id of the message that this answers'),
  thread: z.string().optional(),
  type: z.string().optional().describe('Such as task or handoff'),
  ttl: z.string().optional().describe('Drop it if it is unread after this long, such as 2h'),
  attach: z.array(z.string()).optional().describe('Paths of files to point to'),
};

type SendRequestFields = z.infer<z.ZodObject<typeof sendRequestShape>>;

export function toSendInput({
  to = [],
  text,
  intent,
  reply_to,
  thread,
  type,
  ttl,
  attach,
}: SendRequestFields): SendInput {
  return {
    targets: [to].flat().map((target) => target.replace(/^@/, '')),
    text,
    intent,
    replyTo: reply_to?.toString(),
    thread,
    type: parseField('type', type, createChoiceParser(...messageTypes)) as MessageType | undefined,
    ttlMs: parseField('ttl', ttl, parseDurationMs),
    attachmentPaths: attach?.length ? attach : undefined,
  };
}

/** Prefixes `@`, so that `name` cannot be parsed as an option or a subcommand. */
export function toMention(name: string): string {
  return name.replace(/^@?/, '@');
}
