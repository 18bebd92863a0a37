// The triggers queue relay messages and receipts in the transaction of the send or delivery, in whichever process.
export const relayMigration = `
CREATE TABLE relay_devices (
  name TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  isReachable INTEGER NOT NULL DEFAULT 0,
  changedAt REAL NOT NULL,
  eventId INTEGER
) WITHOUT ROWID;

CREATE TABLE relay_outbox (
  device TEXT NOT NULL,
  messageId INTEGER NOT NULL,
  PRIMARY KEY (device, messageId)
) WITHOUT ROWID;

CREATE TABLE relay_origins (
  messageId INTEGER PRIMARY KEY,
  device TEXT NOT NULL,
  id INTEGER NOT NULL,
  timestamp TEXT NOT NULL,
  UNIQUE (device, id, timestamp)
);

CREATE TABLE relay_receipts (
  serial INTEGER PRIMARY KEY AUTOINCREMENT,
  device TEXT NOT NULL,
  id INTEGER NOT NULL,
  timestamp TEXT NOT NULL,
  recipient TEXT NOT NULL,
  state TEXT NOT NULL
);
CREATE INDEX relay_receipts_by_device ON relay_receipts (device);

CREATE TABLE relay_calls (
  id TEXT NOT NULL,
  device TEXT NOT NULL,
  placedAt REAL NOT NULL,
  request TEXT NOT NULL,
  isTaken INTEGER NOT NULL DEFAULT 0,
  result TEXT,
  PRIMARY KEY (id, device)
);

CREATE TABLE relay_link (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  record TEXT NOT NULL
);

CREATE INDEX deliveries_by_answer ON deliveries (answerId) WHERE answerId IS NOT NULL;

CREATE TRIGGER relay_mail AFTER INSERT ON events
WHEN new.type = 'message' AND EXISTS (SELECT 1 FROM relay_devices) AND new.data ->> 'origin' IS NULL
BEGIN
  INSERT INTO relay_outbox
  SELECT DISTINCT device.name, new.id
  FROM (SELECT value FROM json_each(new.data, '$.delivered_to')
        UNION ALL SELECT value FROM json_each(new.data, '$.mentions')) AS addressed
  JOIN relay_devices AS device ON addressed.value GLOB '*:' || device.name;
END;

CREATE TRIGGER relay_receipt AFTER UPDATE OF state ON deliveries
WHEN new.state <> old.state AND instr(new.sender, ':')
BEGIN
  INSERT INTO relay_receipts (device, id, timestamp, recipient, state)
  SELECT device, id, timestamp, new.recipient, new.state FROM relay_origins WHERE messageId = new.messageId;
END;
`;
