import { buildDenial, buildJsonReply } from '../common/hook-reply.ts';
import type { HookAnswer, HookEvent, HookReply } from '../hook-event.ts';
import { getWatchedFilePath } from './file-watch-wake.ts';

export function replyToHook(event: HookEvent, answer: HookAnswer, agentDirectory: string): HookReply {
  const { kind, nativeName } = event;
  if (kind === 'wake-check') return answer.wake ? { stderr: answer.wake, exitCode: 2 } : {};
  if (kind === 'compact-start') return answer.context ? { stdout: answer.context } : {};
  if (event.contextLimit === 0) return {};
  // `decision: "block"` would restore the typed wake text to the prompt, where it would look like the user's draft.
  if (kind === 'prompt' && answer.refusal)
    return buildJsonReply(nativeName, { continue: false, stopReason: answer.refusal });
  return buildJsonReply(
    nativeName,
    { systemMessage: answer.notice || undefined },
    {
      additionalContext: answer.context || undefined,
      ...(kind === 'session-start' && { watchPaths: [getWatchedFilePath(agentDirectory)] }),
      ...(kind === 'tool-start' && (answer.refusal ? buildDenial(answer.refusal) : { updatedInput: answer.input })),
    },
  );
}
