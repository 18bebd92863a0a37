import type { HookAnswer } from '../../../hooks/index.ts';
import { findFirstUnreadId } from '../../store/deliveries.ts';
import { wakeText } from '../wake/decide.ts';
import type { HookCall } from './step.ts';

/** Answers wake checks, and refuses a wake prompt whose messages were already delivered, so that it costs no turn. */
export function answerWake({ runtime, agent, event }: HookCall): HookAnswer | undefined {
  const hasUnreadMessages = (): boolean =>
    !agent.isPaused && findFirstUnreadId(runtime.store, agent.name) !== undefined;
  if (event.kind === 'wake-check') return hasUnreadMessages() ? { wake: wakeText } : undefined;
  if (event.kind !== 'prompt' || event.text.trim() !== wakeText || hasUnreadMessages()) return undefined;
  return { refusal: 'hcom: that mail has arrived already.' };
}
