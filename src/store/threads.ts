import type { Store } from './store.ts';

export interface Membership {
  readonly thread: string;
  readonly member: string;
}

export function listThreadMembers(store: Store, thread: string): string[] {
  return store.getColumn<string>('SELECT member FROM thread_members WHERE thread = ?', thread);
}

export function listMemberships(store: Store): Membership[] {
  return store.all<Membership>('SELECT thread, member FROM thread_members');
}

export function joinThread(store: Store, thread: string, members: readonly string[]): void {
  for (const member of members) store.run('INSERT OR IGNORE INTO thread_members VALUES (?, ?)', thread, member);
}

export function leaveThread(store: Store, { thread, member }: Membership): void {
  store.run('DELETE FROM thread_members WHERE thread = ? AND member = ?', thread, member);
}
