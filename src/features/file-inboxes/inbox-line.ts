import * as z from 'zod';
import { messageTypes } from '../../core/messaging/message-types.ts';
import { HcomError } from '../../lib/errors.ts';
import { maxLineBytes } from './tail.ts';

const idSchema = z
  .union([z.string(), z.number().transform(String)], 'must be a string or a number')
  .pipe(z.string().trim().max(200, 'takes up to 200 characters'));
const stringSchema = z.string('must be a string').trim();
const attachmentSchema = z.union(
  [z.string(), z.object({ path: z.string() }).transform(({ path }) => path)],
  'needs a path',
);

const lineSchema = z.object({
  id: idSchema,
  content: z.string('must be a string').regex(/\S/, 'is empty'),
  type: stringSchema
    .toLowerCase()
    .pipe(z.enum(messageTypes, `must be one of ${messageTypes.join(', ')}`))
    .optional(),
  timestamp: z.union([stringSchema, z.number()], 'must be a string').optional(),
  ttl_hours: z.union([z.number(), stringSchema.transform(Number).pipe(z.number())], 'must be a number').optional(),
  in_reply_to: idSchema.optional(),
  from: stringSchema.optional(),
  attachments: z.array(attachmentSchema, 'must be a list').optional(),
  image_type: stringSchema.optional(),
  depth: stringSchema.optional(),
  focus: z
    .union([stringSchema, z.array(stringSchema).transform((items) => items.join(', '))], 'must be a string')
    .optional(),
});

/** A line written by the agent. Only an attachment's path is used: its type and size come from the file. */
export type InboxLine = z.infer<typeof lineSchema>;

/** The line is not valid JSON, possibly because it is still being written. */
export class LineSyntaxError extends HcomError {}

/** Returns undefined for a blank line. Throws an `HcomError` for an invalid one. */
export function parseInboxLine(bytes: Buffer): InboxLine | undefined {
  if (bytes.length >= maxLineBytes) throw new HcomError(`it is over ${maxLineBytes} bytes. Attach a file instead.`);
  const text = decodeUtf8(bytes).trim();
  if (text === '') return undefined;
  const { data, error } = lineSchema.safeParse(parseObject(text), { reportInput: true });
  if (data) return data;
  const errors = error.issues.map(
    ({ path, input, message }) => `${path.join('.')} ${input === undefined ? 'is missing or empty' : message}`,
  );
  throw new HcomError(`${errors.slice(0, 3).join('; ')}.`);
}

function decodeUtf8(bytes: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new LineSyntaxError('it is not UTF-8. Save the file as UTF-8.');
  }
}

function parseObject(text: string): unknown {
  try {
    if (text.startsWith('{')) return JSON.parse(text, normalizeFields);
  } catch {
    // The message of `JSON.parse` would quote the line.
  }
  throw new LineSyntaxError('it is not a JSON object. Write each message as one object on one line, in UTF-8.');
}

/** Lower-cases keys, and drops fields that are null or empty. */
function normalizeFields(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const entries = Object.entries(value).filter(([, field]) => field !== null && field !== '');
  return Object.fromEntries(entries.map(([key, field]) => [key.trim().toLowerCase(), field]));
}
