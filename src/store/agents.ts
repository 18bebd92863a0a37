import type { Agent, AgentRun } from './agent-record.ts';
import type { SqlValue, Store } from './store.ts';
import { parseAgent } from './stored-keys.ts';

/** By key. One command reads the same record several times, and an `Agent` is immutable. */
const parsedAgents = new Map<number, { readonly row: string; readonly agent: Agent }>();
const maxParsedAgents = 500;

export function findAgent(store: Store, name: string): Agent | undefined {
  return selectAgentRecords(store, 'name = ?', name)[0];
}

export function findAgentByKey(store: Store, key: number): Agent | undefined {
  return selectAgentRecords(store, 'key = ?', key)[0];
}

/** The agent's current record, live or stopped. Undefined once a later run has replaced `run`. */
export function findRun(store: Store, run: AgentRun): Agent | undefined {
  const agent = findAgentByKey(store, run.key);
  return agent?.runId === run.runId ? agent : undefined;
}

/** The agent's current record, or undefined once `run` has stopped. */
export function findLiveRun(store: Store, run: AgentRun): Agent | undefined {
  const agent = findRun(store, run);
  return agent?.stoppedAt ? undefined : agent;
}

export function findAgentByToken(store: Store, token: string): Agent | undefined {
  return selectAgentRecords(store, 'token = ?', token)[0];
}

/** Prefers a live agent, then the most recently stopped one. */
export function findAgentByConversation(store: Store, conversationId: string): Agent | undefined {
  return selectAgentRecords(store, 'conversationId = ? ORDER BY stoppedAt DESC NULLS FIRST LIMIT 1', conversationId)[0];
}

/** Oldest first. */
export function listLiveAgents(store: Store): Agent[] {
  return selectAgentRecords(store, 'stoppedAt IS NULL ORDER BY rowid');
}

export function listLiveSubagents(store: Store, parent: string): Agent[] {
  return selectAgentRecords(store, "stoppedAt IS NULL AND record ->> '$.subagent.parent' = ?", parent);
}

/** Most recently stopped first. */
export function listStoppedAgents(store: Store, limit: number): Agent[] {
  return selectAgentRecords(store, 'stoppedAt IS NOT NULL ORDER BY stoppedAt DESC LIMIT ?', limit);
}

/** Live agents that are not in pull mode and have an unread message with `wakes` set. */
export function listAgentsToWake(store: Store): Agent[] {
  return selectAgentRecords(
    store,
    `stoppedAt IS NULL AND isPushed AND EXISTS (SELECT 1 FROM deliveries INDEXED BY unread
       WHERE recipient = name AND state = 'queued' AND wakes AND (expiresAt IS NULL OR expiresAt > ?))`,
    Date.now(),
  );
}

/** The name of the longest-stopped local agent that has no unread messages. */
export function findOldestFreeName(store: Store): string | undefined {
  return store.getColumn<string>(
    `SELECT name FROM agents WHERE stoppedAt IS NOT NULL AND name NOT LIKE '%:%'
     AND NOT EXISTS (SELECT 1 FROM deliveries WHERE recipient = name AND state = 'queued')
     ORDER BY stoppedAt LIMIT 1`,
  )[0];
}

/** The agents whose records hold `name` as their spawner, their parent or their new name. */
export function listAgentsReferringTo(store: Store, name: string): Agent[] {
  return selectAgentRecords(
    store,
    "? IN (record ->> 'spawner', record ->> '$.subagent.parent', record ->> 'renamedTo')",
    name,
  );
}

export function selectAgentRecords(store: Store, condition: string, ...values: SqlValue[]): Agent[] {
  // One text column is read faster than a row object.
  return store.getColumn<string>(`SELECT key || record FROM agents WHERE ${condition}`, ...values).map(parseRow);
}

function parseRow(row: string): Agent {
  const key = Number.parseInt(row, 10);
  const cached = parsedAgents.get(key);
  if (cached?.row === row) return cached.agent;
  if (parsedAgents.size >= maxParsedAgents) parsedAgents.clear();
  const agent = parseAgent({ key, record: row.slice(row.indexOf('{')) });
  parsedAgents.set(key, { row, agent });
  return agent;
}
