import { type Agent, usageLimitContext, type WakeBlockerKind } from '../../store/agent-record.ts';

/** Why an agent's unread messages have not been delivered. */
export interface DeliveryBlocker {
  readonly reason:
    | WakeBlockerKind
    | 'stopped'
    | 'paused'
    | 'usage-limit'
    | 'unreachable'
    | 'launching'
    | 'not-listening'
    | 'refused'
    | 'interrupted'
    | 'busy'
    | 'waking';
  readonly explanation: string;
  /** The blocker does not clear without action by the user. */
  readonly needsUser?: boolean;
  /** The `status_context` to report while it applies. */
  readonly context?: string;
}

const wakeBlockerDescriptions: Readonly<Record<WakeBlockerKind, readonly [explanation: string, context: string]>> = {
  draft: ['a draft is in its prompt; send or clear it', 'tui:prompt-has-text'],
  dialog: ['a dialog is open; answer it', 'tui:not-ready'],
  'copy-mode': ['its pane is scrolled back; leave copy mode', 'tui:user-active'],
  'input-off': ['input to its pane is switched off', 'tui:not-ready'],
  'unknown-screen': ['its prompt is not on screen', 'tui:not-ready'],
  unanswered: ['it did not answer a wake; look at its pane', 'tui:wake-unacknowledged'],
  'turn-failed': ['its turn failed or did not start, and will be tried again', 'tui:wake-unacknowledged'],
  'no-route': ['hcom has no way to wake it; give it any prompt', 'tui:not-ready'],
};

const droppedPromptExplanations = {
  refused: 'another hook refused the prompt that carried it, or that prompt was cancelled; give it any prompt',
  interrupted: 'the turn that carried it was cancelled; give it any prompt',
  'turn-failed': wakeBlockerDescriptions['turn-failed'][0],
};

export function getDeliveryBlocker(agent: Agent): DeliveryBlocker {
  const { status, wakeBlocker, device } = agent;
  if (agent.stoppedAt) return { reason: 'stopped', explanation: 'it has stopped; the mail waits for its return' };
  if (device?.isReachable === false)
    return createUserBlocker('unreachable', 'its device is unreachable; see: hcom relay status');
  if (agent.isPaused)
    return createUserBlocker('paused', `it is paused in a loop of messages; run: hcom unpause ${agent.name}`);
  if (status.context === usageLimitContext) return createUserBlocker('usage-limit', 'it has hit its usage limit');
  if (status.value === 'blocked') return createUserBlocker('dialog', wakeBlockerDescriptions.dialog[0]);
  if (status.value === 'launching') return { reason: 'launching', explanation: 'it is still starting' };
  // A worker or a bridge is also in pull mode, but has a process that is always listening.
  if ((device ?? agent).deliveryMode === 'pull' && !agent.process)
    return { reason: 'not-listening', explanation: 'it has not run hcom listen since' };
  if (status.value === 'active') return { reason: 'busy', explanation: 'it is in the middle of a step' };
  const droppedBy = agent.unansweredPrompt?.messageIds.length ? agent.unansweredPrompt.droppedBy : undefined;
  if (droppedBy && !wakeBlocker) return createUserBlocker(droppedBy, droppedPromptExplanations[droppedBy]);
  if (!wakeBlocker) return { reason: 'waking', explanation: 'it is being woken' };
  const [explanation, context] = wakeBlockerDescriptions[wakeBlocker.kind];
  return {
    ...createUserBlocker(wakeBlocker.kind, wakeBlocker.detail ? `${explanation} (${wakeBlocker.detail})` : explanation),
    context,
  };
}

function createUserBlocker(reason: DeliveryBlocker['reason'], explanation: string): DeliveryBlocker {
  return { reason, explanation, needsUser: true };
}
