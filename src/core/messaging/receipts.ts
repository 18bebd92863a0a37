import { usageLimitContext } from '../../store/agent-record.ts';
import { findAgent } from '../../store/agents.ts';
import { type Delivery, listDeliveries } from '../../store/deliveries.ts';
import type { Store } from '../../store/store.ts';
import { getDisplayName } from '../agents/names.ts';
import { type DeliveryBlocker, getDeliveryBlocker } from './delivery-blocker.ts';

export interface Receipt {
  readonly messageId: number;
  /** The display name. */
  readonly recipient: string;
  readonly state: 'queued' | 'held' | 'delivered' | 'answered' | 'expired';
  /** Set while the message is unread, or its recipient cannot answer. */
  readonly blocker?: DeliveryBlocker;
  readonly answerId?: number;
  /** The state cannot change unless the recipient is restarted. */
  readonly hasStopped: boolean;
}

/** The delivery state of a message for each of its recipients. */
export function listReceipts(store: Store, messageId: number): Receipt[] {
  return listDeliveries(store, messageId).map((delivery) => toReceipt(store, delivery));
}

export function describeReceipt({ state, blocker, answerId }: Receipt): string {
  if (state === 'answered') return `answered in #${answerId}`;
  return blocker ? `${state} (${blocker.explanation})` : state;
}

function toReceipt(store: Store, { messageId, recipient, state, answerId, expiresAt, isRequest }: Delivery): Receipt {
  const agent = findAgent(store, recipient);
  const common = {
    messageId,
    recipient: agent ? getDisplayName(agent) : recipient,
    hasStopped: !agent || !!agent.stoppedAt,
  };
  if (answerId !== null) return { ...common, state: 'answered', answerId };
  if (state !== 'queued' || !agent) {
    const isLimited = state === 'delivered' && isRequest && agent?.status.context === usageLimitContext;
    return { ...common, state, blocker: isLimited ? getDeliveryBlocker(agent) : undefined };
  }
  if (expiresAt !== null && expiresAt <= Date.now()) return { ...common, state: 'expired' };
  const blocker = getDeliveryBlocker(agent);
  const isHeld = blocker.needsUser || common.hasStopped;
  return { ...common, state: isHeld ? 'held' : 'queued', blocker };
}
