export const hookJobsMigration = `
CREATE TABLE errands (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  lane TEXT NOT NULL,
  file TEXT NOT NULL,
  name TEXT NOT NULL,
  queuedAt REAL NOT NULL,
  occasion TEXT NOT NULL
);
CREATE INDEX errands_by_lane ON errands (lane);
`;
