export const conversationsMigration = `
CREATE TABLE conversations (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  tool TEXT NOT NULL,
  path TEXT,
  summary TEXT,
  summarisedAt REAL,
  streamedUsage TEXT
);
CREATE INDEX conversations_by_agent ON conversations (agent);

CREATE TABLE tasks (
  conversationId TEXT NOT NULL,
  id TEXT NOT NULL,
  subject TEXT NOT NULL,
  createdAt REAL NOT NULL,
  doneAt REAL,
  PRIMARY KEY (conversationId, id)
);

CREATE TABLE reminders (
  agent TEXT NOT NULL,
  item TEXT NOT NULL,
  PRIMARY KEY (agent, item)
) WITHOUT ROWID;
`;
