import { renameDeliveryParty } from './delivery-transitions.ts';
import type { Store } from './store.ts';
import { renameSubscriptionParty } from './subscriptions.ts';

/** The other columns that hold an agent's base name. Events keep the name that the agent had at the time. */
const nameColumns = [
  ['thread_members', 'member'],
  ['claims', 'holder'],
  ['digests', 'recipient'],
  ['conversations', 'agent'],
  ['reminders', 'agent'],
];

/** Moves every row that belongs to `oldName` to `newName`. Call it in the transaction that renames the agent. */
export function renameAgentReferences(store: Store, oldName: string, newName: string): void {
  for (const [table, column] of nameColumns) {
    store.run(`UPDATE OR REPLACE ${table} SET ${column} = ? WHERE ${column} = ?`, newName, oldName);
  }
  renameDeliveryParty(store, oldName, newName);
  renameSubscriptionParty(store, oldName, newName);
}
