export const subscriptionsAndClaimsMigration = `
CREATE VIEW events_v AS SELECT
  id, timestamp, type, instance, data,
  data ->> 'from' AS msg_from,
  data ->> 'text' AS msg_text,
  data ->> 'scope' AS msg_scope,
  data ->> 'sender_kind' AS msg_sender_kind,
  data ->> 'delivered_to' AS msg_delivered_to,
  data ->> 'mentions' AS msg_mentions,
  data ->> 'intent' AS msg_intent,
  data ->> 'thread' AS msg_thread,
  CAST(data ->> 'reply_to' AS TEXT) AS msg_reply_to,
  CAST(data ->> 'reply_to_local' AS INTEGER) AS msg_reply_to_local,
  data ->> 'bundle_id' AS bundle_id,
  data ->> 'title' AS bundle_title,
  data ->> 'description' AS bundle_description,
  data ->> 'extends' AS bundle_extends,
  data ->> '$.refs.events' AS bundle_events,
  data ->> '$.refs.files' AS bundle_files,
  data ->> '$.refs.transcript' AS bundle_transcript,
  data ->> 'created_by' AS bundle_created_by,
  data ->> 'status' AS status_val,
  data ->> 'context' AS status_context,
  data ->> 'detail' AS status_detail,
  data ->> 'action' AS life_action,
  data ->> 'by' AS life_by,
  data ->> 'batch_id' AS life_batch_id,
  data ->> 'reason' AS life_reason
FROM events;

-- A plain message or tool call enters none of these, and so writes no further page.
CREATE INDEX messages_by_thread ON events (data ->> 'thread') WHERE type = 'message' AND data ->> 'thread' IS NOT NULL;
CREATE INDEX messages_by_intent ON events (data ->> 'intent') WHERE type = 'message' AND data ->> 'intent' IS NOT NULL;
CREATE INDEX messages_by_parent ON events (data ->> 'reply_to_local')
  WHERE type = 'message' AND data ->> 'reply_to_local' IS NOT NULL;
CREATE INDEX lives_by_action ON events (data ->> 'action') WHERE type = 'life';
CREATE INDEX lives_by_batch ON events (data ->> 'batch_id') WHERE type = 'life' AND data ->> 'batch_id' IS NOT NULL;
CREATE INDEX blocks ON events (type) WHERE type = 'status' AND data ->> 'status' = 'blocked';
CREATE INDEX edits ON events (data ->> '$.files[0]', timestamp)
  WHERE type = 'status' AND data ->> '$.files[0]' IS NOT NULL;
CREATE INDEX wide_edits ON events (timestamp) WHERE type = 'status' AND data ->> '$.files[1]' IS NOT NULL;

CREATE TABLE outlines (
  field TEXT NOT NULL,
  chapter INTEGER NOT NULL,
  text TEXT NOT NULL,
  PRIMARY KEY (field, chapter)
) WITHOUT ROWID;

CREATE TABLE subscriptions (
  id TEXT PRIMARY KEY,
  owner TEXT NOT NULL,
  hasSql INTEGER NOT NULL,
  record TEXT NOT NULL
);

CREATE TABLE digests (
  recipient TEXT NOT NULL,
  topic TEXT NOT NULL,
  messageId INTEGER NOT NULL,
  total INTEGER NOT NULL,
  lines TEXT NOT NULL,
  PRIMARY KEY (recipient, topic)
);

CREATE TABLE claims (
  holder TEXT NOT NULL,
  base TEXT NOT NULL,
  glob TEXT NOT NULL,
  reason TEXT NOT NULL,
  expiresAt REAL NOT NULL,
  UNIQUE (holder, base, glob)
);

CREATE TRIGGER agent_stopped AFTER UPDATE OF stoppedAt ON agents WHEN new.stoppedAt IS NOT NULL BEGIN
  DELETE FROM claims WHERE holder = new.name;
  DELETE FROM digests WHERE recipient = new.name;
END;
`;
