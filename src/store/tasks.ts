import type { Store } from './store.ts';

/** An item on the task list that a CLI keeps for one conversation. */
export interface Task {
  readonly conversationId: string;
  readonly id: string;
  readonly subject: string;
  readonly createdAt: number;
  readonly doneAt: number | null;
}

export function saveTask(store: Store, { conversationId, id, subject, createdAt, doneAt }: Task): void {
  store.run(
    `INSERT INTO tasks VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (conversationId, id) DO UPDATE SET subject = excluded.subject, doneAt = excluded.doneAt`,
    conversationId,
    id,
    subject,
    createdAt,
    doneAt,
  );
}

export function deleteTask(store: Store, conversationId: string | undefined, id: string): void {
  store.run('DELETE FROM tasks WHERE conversationId = ? AND id = ?', conversationId ?? null, id);
}

/** Oldest first. */
export function listTasks(store: Store, conversationId: string | undefined): Task[] {
  return store.all<Task>('SELECT * FROM tasks WHERE conversationId = ? ORDER BY rowid', conversationId ?? null);
}

/** Records that the stop gate has reminded `agent` of `item`. Returns false if it already had. */
export function addReminder(store: Store, agent: string, item: string): boolean {
  return store.run('INSERT OR IGNORE INTO reminders VALUES (?, ?)', agent, item).changes > 0;
}
