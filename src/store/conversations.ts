import type { Usage } from '../../hooks/index.ts';
import type { Store } from './store.ts';

/** A current or past conversation. It belongs only to its most recent agent, so its usage is counted once. */
export interface ConversationRecord {
  readonly id: string;
  readonly agent: string;
  readonly tool: string;
  /** The transcript's path. */
  readonly path: string | null;
}

export interface ConversationSummary {
  readonly text: string;
  readonly at: number;
}

const selectConversations = 'SELECT id, agent, tool, path FROM conversations';

export function saveConversation(store: Store, { id, agent, tool, path }: ConversationRecord): void {
  store.run(
    `INSERT INTO conversations (id, agent, tool, path) VALUES (?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE SET agent = excluded.agent, path = coalesce(excluded.path, path)`,
    id,
    agent,
    tool,
    path,
  );
}

export function findConversation(store: Store, id: string): ConversationRecord | undefined {
  return store.get<ConversationRecord>(`${selectConversations} WHERE id = ?`, id);
}

export function listAgentConversations(store: Store, agent: string): ConversationRecord[] {
  return store.all<ConversationRecord>(`${selectConversations} WHERE agent = ?`, agent);
}

/** Newest first. */
export function listConversations(store: Store): ConversationRecord[] {
  return store.all<ConversationRecord>(`${selectConversations} ORDER BY rowid DESC`);
}

export function saveSummary(store: Store, id: string, text: string): void {
  store.run('UPDATE conversations SET summary = ?, summarisedAt = ? WHERE id = ?', text, Date.now(), id);
}

/** From the conversation's latest compaction. */
export function findSummary(store: Store, id: string | undefined): ConversationSummary | undefined {
  const sql = 'SELECT summary AS text, summarisedAt AS at FROM conversations WHERE id = ? AND summary IS NOT NULL';
  return store.get<ConversationSummary>(sql, id ?? null);
}

export function saveStreamedUsage(store: Store, id: string, usage: Usage): void {
  store.run('UPDATE conversations SET streamedUsage = ? WHERE id = ?', JSON.stringify(usage), id);
}

/** The conversation's total as print mode last reported it. */
export function findStreamedUsage(store: Store, id: string): Usage | undefined {
  const [json] = store.getColumn<string | null>('SELECT streamedUsage FROM conversations WHERE id = ?', id);
  return json ? (JSON.parse(json) as Usage) : undefined;
}
