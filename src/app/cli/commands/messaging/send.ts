import type { Caller } from '../../../../core/agents/caller.ts';
import { userName } from '../../../../core/agents/names.ts';
import { isInBackground } from '../../../../core/messaging/background-reader.ts';
import type { Receipt } from '../../../../core/messaging/receipts.ts';
import { resolveSender, type Sender } from '../../../../core/messaging/sender.ts';
import { idempotencyKeyTtlMs } from '../../../../store/idempotency-keys.ts';
import type { Intent } from '../../../../store/messages.ts';
import {
  createChoiceParser,
  createRepeatableParser,
  createSecondsParser,
  parseDurationMs,
} from '../../../input/value-parsers.ts';
import {
  formatMessagesAsJsonLines,
  formatRecipientState,
  formatReplies,
  formatSendResult,
  formatSendResultAsJson,
} from '../../../output/messages.ts';
import { collectReplies, submitMessage } from '../../../use-cases/send.ts';
import { type BundleOptions, bundleOptions, parseBundleOptions } from '../../bundle-options.ts';
import type { Command } from '../../command.ts';
import type { CommandContext } from '../../context.ts';
import { type BodyOptions, readTargetsAndText } from '../../message-body.ts';
import { appendUnreadMessages } from '../../message-output.ts';
import { type TypeOptions, typeOptions } from '../../message-type.ts';

interface Options extends BodyOptions, TypeOptions, BundleOptions {
  readonly intent?: Intent;
  readonly replyTo?: string;
  readonly thread?: string;
  readonly wait?: number;
  readonly ttl?: number;
  readonly attach?: string[];
  readonly from?: string;
  readonly bigboss?: boolean;
  readonly quiet?: boolean;
  readonly json?: boolean;
}

const replyExitCodes = { answered: 0, failed: 1, 'timed-out': 2 };

export const command: Command<Options> = {
  usage: ['send [@TARGET…] [OPTIONS] -- TEXT…', 'send [@TARGET…] [OPTIONS] --file PATH'],
  summary: 'Send a message',
  details:
    'A target is @name, @tag-name, a whole @tag, @bigboss for the user, or @all. With none, a reply goes to the ' +
    "author, a thread's message to its members, and the user's message to everyone. Without text, stdin is read. " +
    'With --wait, the exit code is 0 when all have answered, 2 on timeout, and 1 if a recipient stops or fails.',
  options: [
    [
      '--intent <intent>',
      'request (answer expected), inform, or ack (wakes nobody)',
      createChoiceParser('request', 'inform', 'ack'),
    ],
    ['--reply-to <id>', 'the message that this answers'],
    ['--thread <name>', 'a conversation that its recipients join'],
    ['--wait [seconds]', 'send a request, and print only its replies (default 600)', createSecondsParser(600)],
    ['--ttl <time>', 'drop it if it is unread after this long, such as 2h', parseDurationMs],
    ['--attach <path>', "attach a file's path, type and size; repeatable", createRepeatableParser(String)],
    ...typeOptions,
    ['--file <path>', 'read the text from a file'],
    ['--stdin', 'read the text from stdin'],
    ['--base64 <text>', 'decode the text from base64'],
    ['--from <name>', 'send under an external name, not as an agent'],
    ['-b, --bigboss', 'send as the user'],
    ['--quiet', 'print nothing'],
    ['--json', 'print the id and recipients, or the replies, as JSON'],
    ...bundleOptions,
  ],
  examples: [
    "hcom send @coder -- 'write stats.py, then ask @reviewer to check it'",
    "hcom send @reviewer --wait 120 -- 'is the diff safe to merge?'",
    "hcom send --reply-to 42 -- 'done: see stats.py'",
  ],

  async run(context, invocation) {
    const { options, isConfirmed } = invocation;
    const isAwaited = options.wait !== undefined;

    // If the daemon died after the idempotency key had expired, the shim's retry would send the message twice.
    if ((options.wait ?? 0) * 1000 >= idempotencyKeyTtlMs) context.requireOwnProcess();
    const caller = invocation.getCaller();
    const sender = resolveSender(caller, options.from ?? (options.bigboss ? userName : undefined));
    const { runtime, requestId } = context;
    const bundle = parseBundleOptions(options);
    const sent = await submitMessage(
      runtime,
      { caller, sender, origin: context, requestId },
      {
        ...(await readTargetsAndText(context, invocation)),
        intent: options.intent,
        replyTo: options.replyTo?.replace(/^#/, ''),
        thread: options.thread,
        type: options.type,
        viewing: { image_type: options.imageType, depth: options.depth, focus: options.focus },
        ttlMs: options.ttl,
        attachmentPaths: options.attach,
        bundle,
        canBroadcast: isConfirmed,
        isAwaited,
      },
    );
    if (isAwaited) return printReplies(context, caller, sender, sent.id, options);
    if (options.json) context.writeStdout(formatSendResultAsJson(sent));
    if (options.json || options.quiet) return 0;
    const { stdout, stderr } = formatSendResult(runtime.store, sent);
    context.writeStdout(stdout);
    if (stderr) context.writeStderr(stderr);
    // The message is already sent: a failure here must not make the caller retry.
    if (sender.agent) await appendUnreadMessages(context, caller).catch(() => {});
    return 0;
  },
};

async function printReplies(
  context: CommandContext,
  caller: Caller,
  sender: Sender,
  requestId: number,
  { wait = 0, json }: Options,
): Promise<number> {
  const { runtime, signal } = context;
  const onBlocked = (receipt: Receipt): void => context.writeStderr(`Waiting for ${formatRecipientState(receipt)}\n`);
  const status = await collectReplies(
    runtime,
    sender,
    requestId,
    { timeoutMs: wait * 1000, signal, onBlocked, isUnattended: () => isInBackground(runtime.store, caller) },
    (outcome) => {
      const { stdout, stderr } = formatReplies(runtime.store, sender, outcome);
      const exitCode = replyExitCodes[outcome.status];
      return context.writeAndFlush({
        stdout: json ? formatMessagesAsJsonLines(outcome.replies) : stdout,
        stderr,
        exitCode,
      });
    },
  );
  return replyExitCodes[status];
}
