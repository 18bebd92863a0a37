export const logMigration = `
CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  timestamp TEXT NOT NULL,
  type TEXT NOT NULL,
  instance TEXT NOT NULL,
  data TEXT NOT NULL
);
CREATE INDEX events_by_type ON events (type);
CREATE INDEX events_by_instance ON events (instance);
CREATE INDEX messages_by_sender ON events (data ->> 'from') WHERE type = 'message';
CREATE INDEX messages_to_person ON events (id) WHERE type = 'message' AND data ->> 'mentions' LIKE '%"bigboss"%';

CREATE TABLE agents (
  name TEXT PRIMARY KEY,
  token TEXT UNIQUE,
  conversationId TEXT,
  stoppedAt REAL,
  isPushed INTEGER NOT NULL,
  record TEXT NOT NULL
);
CREATE INDEX live_agents ON agents (stoppedAt);
CREATE INDEX pushed_agents ON agents (stoppedAt, isPushed);
CREATE INDEX agents_by_conversation ON agents (conversationId);

CREATE TABLE deliveries (
  messageId INTEGER NOT NULL,
  recipient TEXT NOT NULL,
  sender TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'queued',
  sentAt REAL NOT NULL,
  expiresAt REAL,
  deliveredAt REAL,
  wakes INTEGER NOT NULL,
  isRequest INTEGER NOT NULL,
  isWatched INTEGER NOT NULL,
  isHoldReported INTEGER NOT NULL DEFAULT 0,
  answerId INTEGER,
  PRIMARY KEY (messageId, recipient)
) WITHOUT ROWID;
CREATE INDEX unread ON deliveries (recipient, messageId, wakes, expiresAt) WHERE state = 'queued';
CREATE INDEX expiring ON deliveries (expiresAt) WHERE state = 'queued' AND expiresAt IS NOT NULL;
CREATE INDEX open_requests ON deliveries (recipient, sender) WHERE isRequest = 1 AND answerId IS NULL;

CREATE TABLE leases (
  recipient TEXT PRIMARY KEY,
  pid INTEGER NOT NULL,
  start TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE thread_members (
  thread TEXT NOT NULL,
  member TEXT NOT NULL,
  PRIMARY KEY (thread, member)
) WITHOUT ROWID;

CREATE TABLE outcomes (
  requestId TEXT PRIMARY KEY,
  outcome TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE cursors (
  reader TEXT PRIMARY KEY,
  eventId INTEGER NOT NULL
) WITHOUT ROWID;
`;
