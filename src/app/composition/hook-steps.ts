import { answerWake } from '../../core/hook-calls/answer-wake.ts';
import { confirmPromptFromHook } from '../../core/hook-calls/confirm-prompt.ts';
import { guardParentMailbox } from '../../core/hook-calls/guard-parent-mailbox.ts';
import { injectInstructions } from '../../core/hook-calls/inject-instructions.ts';
import { recordConversation } from '../../core/hook-calls/record-conversation.ts';
import { unpauseOnUserPrompt } from '../../core/hook-calls/record-hook-event.ts';
import type { HookStep } from '../../core/hook-calls/step.ts';
import { delaySubagentExit, injectSubagentName, stopEndedSubagents } from '../../core/hook-calls/subagents.ts';
import { guardClaims } from '../../features/claims/guard.ts';
import { handleCompaction } from '../../features/tasks/compaction.ts';
import { applyStopGate } from '../../features/tasks/stop-gate.ts';
import { trackTasks } from '../../features/tasks/tasks.ts';
import { warnOfSecretInReply } from '../../features/user-hooks/built-in/secrets.ts';
import { applyUserHooks } from '../../features/user-hooks/step.ts';

/** Run in order. A step that returns a `refusal` skips the remaining steps. */
export const hookSteps: readonly HookStep[] = [
  recordConversation,
  unpauseOnUserPrompt,
  confirmPromptFromHook,
  answerWake,
  guardParentMailbox,
  guardClaims,
  injectInstructions,
  applyUserHooks,
  warnOfSecretInReply,
  handleCompaction,
  trackTasks,
  stopEndedSubagents,
  injectSubagentName,
  delaySubagentExit,
  applyStopGate,
];
