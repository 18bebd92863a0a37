import type { Caller } from '../../core/agents/caller.ts';
import { isReader } from '../../core/agents/caller.ts';
import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import type { Message } from '../../store/messages.ts';
import { findMessage } from '../../store/messages.ts';
import type { Store } from '../../store/store.ts';

export function requireMessage(store: Store, id: number): Message {
  const message = findMessage(store, id);
  if (message) return message;
  throw new HcomError(`there is no message #${id}. See: hcom events --type message`);
}

/** The Rust hcom's `listen` waits only a tenth of a timeout of one second or less. */
export function toListenTimeoutMs(timeoutSeconds: number): number {
  return timeoutSeconds <= 1 ? timeoutSeconds * 100 : timeoutSeconds * 1000;
}

/** The caller's agent if it cannot be woken, and so gets its unread messages after the output of its commands. */
export function findPullingReader(caller: Caller): Agent | undefined {
  const { agent } = caller;
  return agent?.deliveryMode === 'pull' && isReader(caller, agent) ? agent : undefined;
}
