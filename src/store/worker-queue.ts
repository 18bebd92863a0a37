import type { Store } from './store.ts';

/** The ids of the requests that `recipient` has read and not answered, oldest first. */
export function listStartedRequestIds(store: Store, recipient: string): number[] {
  return store.getColumn<number>(
    `SELECT messageId FROM deliveries INDEXED BY open_requests
     WHERE recipient = ? AND isRequest = 1 AND answerId IS NULL AND state = 'delivered' ORDER BY messageId`,
    recipient,
  );
}
