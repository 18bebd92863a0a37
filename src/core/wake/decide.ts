import type { WakePlan, WakeRoute } from '../../../hooks/index.ts';
import type { Agent, WakeBlockerKind } from '../../store/agent-record.ts';
import type { ScreenCapture } from '../agents/screen-capture.ts';

/** The entire text of a wake prompt. The hook that it triggers delivers the messages. */
export const wakeText = '<hcom>';

export interface WakeInputs {
  readonly plan: WakePlan;
  /** The names of the routes whose wake was not answered. */
  readonly failedRoutes: ReadonlySet<string>;
  /** A new capture; `not-captured` before one is taken, undefined if the pane cannot be captured. */
  readonly capture: ScreenCapture | 'not-captured' | undefined;
  /** How long typing has been blocked. */
  readonly blockedMs: number;
}

export type WakeDecision =
  | { readonly action: 'capture' | 'type' | 'wait' }
  | { readonly action: 'use-route'; readonly route: WakeRoute }
  | { readonly action: 'blocked'; readonly wakeBlocker: NonNullable<Agent['wakeBlocker']> };

/** How long to wait for each typing blocker to clear before falling back to a later, slower route. */
const fallbackDelayMs: Partial<Record<WakeBlockerKind, number>> = {
  dialog: 20_000,
  'copy-mode': 20_000,
  'unknown-screen': 500,
};

/** Decides whether and how to wake an idle agent that has unread messages. Shared by all CLIs. */
export function decideWake({ plan, failedRoutes, capture, blockedMs }: WakeInputs): WakeDecision {
  if (plan.routes.length === 0) return { action: 'wait' };
  let typingBlocker: WakeBlockerKind | undefined;
  for (const route of plan.routes) {
    if (route !== 'typing') {
      if (!failedRoutes.has(route.name)) return { action: 'use-route', route };
    } else if (!failedRoutes.has(route)) {
      if (capture === 'not-captured') return { action: 'capture' };
      typingBlocker = findTypingBlocker(capture);
      if (!typingBlocker)
        return { action: capture?.parsed.view === 'prompt' && capture.parsed.isBusy ? 'wait' : 'type' };
      // The later routes would wake the previous conversation.
      if (capture?.parsed.view === 'prompt' && capture.parsed.isNewConversation) break;
      if (blockedMs < (fallbackDelayMs[typingBlocker] ?? 0)) break;
    }
  }
  const kind = typingBlocker ?? (failedRoutes.size > 0 ? 'unanswered' : 'no-route');
  return { action: 'blocked', wakeBlocker: { kind, detail: plan.limitation } };
}

/** `wakeText` left in the prompt by an interrupted attempt does not count as a draft. */
export function findTypingBlocker(capture: ScreenCapture | undefined): WakeBlockerKind | undefined {
  if (!capture || capture.screen.inputBlocker === 'exited') return 'no-route';
  const { screen, parsed } = capture;
  if (screen.inputBlocker && screen.inputBlocker !== 'exited') return screen.inputBlocker;
  if (parsed.view !== 'prompt') return parsed.view === 'dialog' ? 'dialog' : 'unknown-screen';
  return parsed.draft === '' || parsed.draft.trim() === wakeText ? undefined : 'draft';
}
