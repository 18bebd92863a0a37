export const bridgeMigration = `
CREATE TABLE bridge_lines (
  bridge TEXT NOT NULL,
  digest TEXT NOT NULL,
  lineId TEXT,
  messageId INTEGER,
  PRIMARY KEY (bridge, digest)
) WITHOUT ROWID;
CREATE INDEX lines_by_id ON bridge_lines (bridge, lineId, messageId);
CREATE INDEX lines_by_message ON bridge_lines (messageId);

CREATE TABLE bridge_memories (
  bridge TEXT NOT NULL,
  folder TEXT NOT NULL,
  digests TEXT NOT NULL,
  PRIMARY KEY (bridge, folder)
);
`;
