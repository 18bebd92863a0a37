// The statements that change agent records. Only core/agents/transitions.ts may import this file.
import type { Agent, AgentChanges } from './agent-record.ts';
import type { SqlValue, Store } from './store.ts';
import { serializeAgent } from './stored-keys.ts';

/** The fields that have a column beside the record. */
const indexedFields = ['name', 'token', 'conversationId', 'stoppedAt', 'deliveryMode'] as const;

/** Inserts the agent. If one of that name exists, replaces its record and keeps its key. */
export function saveAgent(store: Store, agent: Omit<Agent, 'key'>): Agent {
  const [key] = store.getColumn<number>(
    `INSERT INTO agents (name, token, conversationId, stoppedAt, isPushed, record) VALUES (?, ?, ?, ?, ?, ?)
     ON CONFLICT (name) DO UPDATE SET token = excluded.token, conversationId = excluded.conversationId,
       stoppedAt = excluded.stoppedAt, isPushed = excluded.isPushed, record = excluded.record
     RETURNING key`,
    ...toColumns(agent),
  );
  return { ...agent, key: key as number };
}

/** `current` must have been read in the same transaction. An `undefined` in `changes` clears that field. */
export function updateAgent(store: Store, current: Agent, changes: AgentChanges): Agent {
  const agent = { ...current, ...changes };
  // SQLite rewrites the index of each column that an UPDATE names, even if its value is the same.
  if (indexedFields.every((field) => agent[field] === current[field])) {
    store.run('UPDATE agents SET record = ? WHERE key = ?', serializeAgent(agent), agent.key);
  } else {
    const columns = '(name, token, conversationId, stoppedAt, isPushed, record)';
    store.run(`UPDATE agents SET ${columns} = (?, ?, ?, ?, ?, ?) WHERE key = ?`, ...toColumns(agent), agent.key);
  }
  return agent;
}

export function deleteAgent(store: Store, name: string): void {
  store.run('DELETE FROM agents WHERE name = ?', name);
}

export function deleteAgentsExcept(store: Store, keptNames: readonly string[]): void {
  store.run('DELETE FROM agents WHERE name NOT IN (SELECT value FROM json_each(?))', JSON.stringify(keptNames));
}

function toColumns(agent: Omit<Agent, 'key'>): SqlValue[] {
  const { name, token = null, conversationId = null, stoppedAt = null, deliveryMode } = agent;
  return [name, token, conversationId, stoppedAt, Number(deliveryMode !== 'pull'), serializeAgent(agent)];
}
