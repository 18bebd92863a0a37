import { existsSync, realpathSync } from 'node:fs';
import { enqueueMessage } from '../../core/messaging/enqueue.ts';
import { errorMessageType } from '../../core/messaging/message-types.ts';
import { getCurrentSenderName } from '../../core/messaging/recipients.ts';
import { markRequestsAnswered } from '../../core/messaging/send.ts';
import type { Environment } from '../../lib/process/environment.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { Message, MessageData } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';
import { buildWorkerPrompt } from './prompt.ts';
import { runWorkerCommand, type WorkerCommandResult } from './run-command.ts';
import { type CommandTemplate, expandArguments, hasPlaceholder } from './template.ts';

/** How a worker runs each request. */
export interface JobConfig {
  readonly template: CommandTemplate;
  readonly directory: string;
  readonly env: Environment;
  readonly timeoutMs: number;
}

export async function runWorkerJob(
  jobConfig: JobConfig,
  { id, data }: Message,
  signal: AbortSignal,
): Promise<WorkerCommandResult> {
  const { template } = jobConfig;
  const files = (data.attachments ?? []).map(({ path }) => path);
  const errorMessage = findRequestError(data, files);
  if (errorMessage) return { text: `Error: the command was not run: ${errorMessage}.`, hasFailed: true };
  const prompt = buildWorkerPrompt(data, !hasPlaceholder(template, 'files'));
  const spec = {
    ...jobConfig,
    program: template[0],
    args: expandArguments(template, prompt, files),
    input: hasPlaceholder(template, 'prompt') ? '' : prompt.replace(/(?<!\n)$/, '\n'),
    env: { ...jobConfig.env, HCOM_REQUEST_ID: String(id), HCOM_REQUEST_FROM: data.via ?? data.from },
  };
  return runWorkerCommand(spec, signal);
}

/**
 * Posts the reply even if the requester has stopped: it is delivered when that agent resumes. The reply has no `round`,
 * because completed work resets the message chain depth.
 */
export function postWorkerReply(store: Store, worker: Agent, message: Message, result: WorkerCommandResult): void {
  const { id, data: request } = message;
  const requester = getCurrentSenderName(store, message);
  const successType = request.message_type === 'multimodal-request' ? 'multimodal-response' : undefined;
  const reply: MessageData = {
    from: worker.name,
    text: result.text,
    sender_kind: 'instance',
    scope: 'mentions',
    delivered_to: request.sender_kind === 'instance' && requester !== worker.name ? [requester] : [],
    mentions: [requester],
    intent: 'inform',
    thread: request.thread,
    reply_to: String(id),
    reply_to_local: id,
    message_type: result.hasFailed ? errorMessageType : successType,
  };
  markRequestsAnswered(store, enqueueMessage(store, reply), reply);
}

function findRequestError({ expires_at }: MessageData, files: readonly string[]): string | undefined {
  if (expires_at !== undefined && Date.parse(expires_at) <= Date.now()) return 'the request has expired';
  // Each was a real path that its sender could access when sent. A symlink created since could point anywhere.
  const invalidPath = files.find((path) => !existsSync(path) || realpathSync.native(path) !== path);
  return invalidPath && `the attachment ${invalidPath} is gone, or has become a link`;
}
