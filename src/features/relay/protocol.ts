import * as z from 'zod';
import { tagPattern } from '../../core/runtime/config/keys.ts';
import { deviceNamePattern } from './membership.ts';
import { maxRelayedBytes } from './outgoing-files.ts';

// The wire format: keys and literal values must stay compatible with other versions. The sending device's own agents
// have unqualified names, to which the receiver appends the device; other names are qualified. Times use the
// sender's clock, and are meaningful only relative to its `now`.

const countSchema = z.int().nonnegative();
const labelSchema = z.string().regex(/^[^\p{Cc}]{1,200}$/u);
const localAgentNameSchema = z.string().regex(/^[\w-]{1,200}$/);
const deviceNameSchema = z.string().regex(deviceNamePattern);
const threadSchema = z.string().regex(/^[\w-]{1,64}$/);
const textSchema = z.string().transform((text) => text.replace(/[^\P{Cc}\t\r\n]/gu, ''));
const originSchema = z.object({ device: deviceNameSchema, id: countSchema, timestamp: labelSchema });

export const maxThreadsPerSnapshot = 200;

/** The wire key of an agent's `wakeBlocker`. */
export const wakeBlockerKey = 'obstacle';

/**
 * An agent's state, as published to other devices. `intake`, `runsMail` and `acceptsAll` are the wire keys of
 * `deliveryMode`, `executesMessages` and `acceptsAllSenders`.
 */
const agentSnapshotSchema = z.object({
  /** Stays the same when the agent is renamed. */
  id: labelSchema.optional(),
  name: localAgentNameSchema,
  renamedTo: localAgentNameSchema.optional(),
  tag: z.string().regex(tagPattern).optional().catch(undefined),
  tool: textSchema,
  intake: z.enum(['hooks', 'paste', 'pull']),
  runsMail: z.boolean().optional(),
  acceptsAll: z.boolean().optional(),
  directory: textSchema,
  createdAt: z.number(),
  stoppedAt: z.number().optional(),
  readyAt: z.number().optional(),
  status: z.object({
    value: z.enum(['launching', 'listening', 'active', 'blocked', 'inactive']),
    context: textSchema,
    detail: textSchema.optional(),
  }),
  statusAt: z.number(),
  spawner: labelSchema.optional(),
  model: textSchema.optional(),
  isPaused: z.boolean().optional(),
  [wakeBlockerKey]: z
    .object({
      kind: z.enum([
        'draft',
        'dialog',
        'copy-mode',
        'input-off',
        'unknown-screen',
        'unanswered',
        'no-route',
        'turn-failed',
      ]),
    })
    .optional()
    .catch(undefined),
  threads: z.array(threadSchema),
});

/** A device's agents and their events: all of them in the response to `state`, only the changes in a broadcast. */
export const stateUpdateSchema = z.object({
  revision: countSchema,
  now: z.number(),
  eventId: countSchema,
  agents: z.array(agentSnapshotSchema),
  events: z.array(
    z.object({ type: z.enum(['status', 'life']), instance: labelSchema, data: z.record(z.string(), z.unknown()) }),
  ),
});

const sizeSchema = countSchema.max(maxRelayedBytes);
const fileSchema = z.object({ name: z.string(), mime_type: labelSchema, size: sizeSchema, sha256: z.hex().length(64) });

const relayedMessageSchema = z.object({
  id: countSchema,
  timestamp: labelSchema,
  from: labelSchema,
  /**
   * Falls back instead of failing: it can come from an environment variable, and an invalid message would block the
   * queue.
   */
  via: labelSchema.optional().catch('unknown'),
  sender_kind: z.enum(['instance', 'external', 'system']),
  scope: z.enum(['broadcast', 'mentions']),
  text: textSchema,
  /** Unqualified names of the receiving device's agents. */
  recipients: z.array(localAgentNameSchema),
  mentions: z.array(labelSchema),
  intent: z.enum(['request', 'inform', 'ack']).optional(),
  thread: threadSchema.optional(),
  parent: originSchema.optional(),
  answers: z.array(originSchema),
  files: z.array(fileSchema),
  ttlMs: z.number().min(0).max(1e12).optional(),
  bundle_id: labelSchema.optional(),
  message_type: textSchema.optional(),
  viewing: z.object({ image_type: textSchema, depth: textSchema, focus: textSchema }).partial().optional(),
  round: countSchema.optional(),
  wakes: z.boolean(),
  isWatched: z.boolean(),
});

const receiptSchema = originSchema.extend({ recipient: localAgentNameSchema, state: z.enum(['delivered', 'expired']) });
const argumentSchema = z.string().regex(/^[^\0]*$/);

/** The wire key of the messages in a `mail` request. */
export const batchMessagesKey = 'letters';

export const peerRequestSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('state'), afterEventId: countSchema.nullable() }),
  z.object({
    kind: z.literal('mail'),
    [batchMessagesKey]: z.array(relayedMessageSchema),
    receipts: z.array(receiptSchema),
  }),
  z.object({
    kind: z.literal('chunk'),
    id: countSchema,
    timestamp: labelSchema,
    index: countSchema,
    offset: sizeSchema,
    base64: z.string(),
  }),
  z.object({
    kind: z.literal('command'),
    id: labelSchema,
    title: labelSchema,
    args: z.array(argumentSchema),
    caller: localAgentNameSchema.optional(),
    /** The device name that the output appends to the names of launched agents, and puts in error messages. */
    nameSuffix: deviceNameSchema.optional(),
  }),
  z.object({ kind: z.literal('off') }),
]);

export const chunkResponseSchema = z.object({ received: countSchema });
export const remoteCommandResultSchema = z.object({
  exitCode: z.int().min(0).max(255),
  stdout: z.string(),
  stderr: z.string(),
  errorMessage: z.string().optional(),
});

/** A message addressed to a single device. */
export const peerMessageSchema = z.intersection(
  z.object({ name: deviceNameSchema }),
  z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['hello', 'welcome']) }),
    z.object({ kind: z.literal('unwelcome'), reason: textSchema }),
    z.object({ kind: z.literal('ask'), id: countSchema, request: z.unknown() }),
    z.object({
      kind: z.literal('answer'),
      id: countSchema,
      answer: z.unknown().optional(),
      error: textSchema.optional(),
    }),
  ]),
);

export type AgentSnapshot = z.infer<typeof agentSnapshotSchema>;
export type StateUpdate = z.infer<typeof stateUpdateSchema>;
export type RelayedMessage = z.infer<typeof relayedMessageSchema>;
export type RelayedFile = z.infer<typeof fileSchema>;
export type AnyPeerRequest = z.infer<typeof peerRequestSchema>;
export type PeerRequest<Kind extends AnyPeerRequest['kind']> = Extract<AnyPeerRequest, { kind: Kind }>;
export type PeerMessage = z.infer<typeof peerMessageSchema>;
