// Every statement of format 6 still works on these tables, because processes that were started before the upgrade keep
// their connections.
export const agentKeysMigration = `
CREATE TABLE keyed_agents (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  token TEXT UNIQUE,
  conversationId TEXT,
  stoppedAt REAL,
  isPushed INTEGER NOT NULL,
  record TEXT NOT NULL
);
INSERT INTO keyed_agents SELECT rowid, name, token, conversationId, stoppedAt, isPushed, record FROM agents;
DROP TABLE agents;
ALTER TABLE keyed_agents RENAME TO agents;
CREATE INDEX live_agents ON agents (stoppedAt);
CREATE INDEX pushed_agents ON agents (stoppedAt, isPushed);
CREATE INDEX agents_by_conversation ON agents (conversationId);
CREATE TRIGGER agent_stopped AFTER UPDATE OF stoppedAt ON agents WHEN new.stoppedAt IS NOT NULL BEGIN
  DELETE FROM claims WHERE holder = new.name;
  DELETE FROM digests WHERE recipient = new.name;
END;

CREATE TABLE message_leases (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  recipient TEXT NOT NULL,
  pid INTEGER NOT NULL,
  start TEXT NOT NULL,
  messageIds TEXT NOT NULL DEFAULT '[]',
  expiresAt REAL NOT NULL DEFAULT 9e15
);
INSERT INTO message_leases (recipient, pid, start) SELECT recipient, pid, start FROM leases;
DROP TABLE leases;
ALTER TABLE message_leases RENAME TO leases;

ALTER TABLE deliveries ADD COLUMN pendingAnswerId INTEGER;
CREATE INDEX pending_answers ON deliveries (pendingAnswerId) WHERE pendingAnswerId IS NOT NULL;
`;
