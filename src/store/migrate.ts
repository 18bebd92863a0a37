import type { Database } from 'better-sqlite3';
import { getErrorMessage, HcomError } from '../lib/errors.ts';
import { logMigration } from './migrations/1-log.ts';
import { subscriptionsAndClaimsMigration } from './migrations/2-subscriptions-and-claims.ts';
import { conversationsMigration } from './migrations/3-conversations.ts';
import { hookJobsMigration } from './migrations/4-hook-jobs.ts';
import { relayMigration } from './migrations/5-relay.ts';
import { bridgeMigration } from './migrations/6-bridge.ts';
import { agentKeysMigration } from './migrations/7-agent-keys.ts';

/** In order. A released migration never changes: add another. */
export const migrations: readonly string[] = [
  logMigration,
  subscriptionsAndClaimsMigration,
  conversationsMigration,
  hookJobsMigration,
  relayMigration,
  bridgeMigration,
  agentKeysMigration,
];

/** The number of migrations applied. Throws for a database that a newer hcom wrote. */
export function getSchemaVersion(database: Database, steps: readonly string[] = migrations): number {
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version <= steps.length) return version;
  throw new HcomError(
    `${database.name} was written by a newer hcom (format ${version}; this one reads up to ${steps.length}). ` +
      'Upgrade hcom, or set HCOM_DIR to another directory. The file was not changed.',
  );
}

/** Applies the pending migrations in one transaction, so a failure changes nothing. */
export function migrate(database: Database, steps: readonly string[] = migrations): void {
  const apply = database.transaction(() => {
    for (const step of steps.slice(getSchemaVersion(database, steps))) {
      try {
        database.exec(step);
      } catch (cause) {
        const message = `cannot upgrade ${database.name}: ${getErrorMessage(cause)}`;
        throw new HcomError(`${message}. The file was not changed; keep it and report this.`, { cause });
      }
    }
    database.pragma(`user_version = ${steps.length}`);
  });
  apply.immediate();
}
