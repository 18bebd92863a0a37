import type { EventQuery } from './event-filter.ts';
import type { Store } from './store.ts';
import { createKeyMapping } from './stored-keys.ts';

export interface Subscription {
  readonly id: string;
  /** An agent's base name, or the name of an external sender. */
  readonly owner: string;
  readonly isExternal?: boolean;
  readonly query: EventQuery;
  /** Only events with a greater id trigger it. */
  readonly afterId: number;
  readonly isOnce?: boolean;
  /** A message that is sent as the owner when it fires. */
  readonly onHit?: string;
  /** Its creator, if that is neither `owner` nor the user. */
  readonly via?: string;
  /** Its creator may not send to a program that executes its messages. */
  readonly isRestricted?: boolean;
}

const activeOwnerCondition =
  "(owner LIKE 'ext\\_%' ESCAPE '\\' OR owner IN (SELECT name FROM agents WHERE stoppedAt IS NULL))";

const subscriptionKeys = createKeyMapping<Subscription>({ isRestricted: 'isConfined' });

export function findSubscription(store: Store, id: string): Subscription | undefined {
  return parseSubscriptions(store.getColumn('SELECT record FROM subscriptions WHERE id = ?', id))[0];
}

/** The subscriptions whose owners have not stopped, oldest first. */
export function listActiveSubscriptions(store: Store, { hasSql }: { hasSql?: boolean } = {}): Subscription[] {
  const sql = `SELECT record FROM subscriptions WHERE hasSql = coalesce(?, hasSql) AND ${activeOwnerCondition} ORDER BY rowid`;
  return parseSubscriptions(store.getColumn(sql, hasSql === undefined ? null : Number(hasSql)));
}

export function countActiveSubscriptions(store: Store): number {
  return store.getColumn<number>(`SELECT count(*) FROM subscriptions WHERE ${activeOwnerCondition}`)[0] ?? 0;
}

export function saveSubscription(store: Store, subscription: Subscription): void {
  const { id, query } = subscription;
  const sql = 'REPLACE INTO subscriptions (id, owner, hasSql, record) VALUES (?, ?, ?, ?)';
  store.run(
    sql,
    id,
    toOwnerColumn(subscription),
    Number(query.sql !== undefined),
    JSON.stringify(subscriptionKeys.toStored(subscription)),
  );
}

/** The subscriptions of an agent, or with `isExternal` of an external sender, whether or not they are active. */
export function listOwnedSubscriptions(
  store: Store,
  ownerFields: Pick<Subscription, 'owner' | 'isExternal'>,
): Subscription[] {
  return parseSubscriptions(
    store.getColumn('SELECT record FROM subscriptions WHERE owner = ?', toOwnerColumn(ownerFields)),
  );
}

/** Updates the subscriptions that an agent owns, has created or is watched by. Their ids do not change. */
export function renameSubscriptionParty(store: Store, oldName: string, newName: string): void {
  const replaceName = (name: string): string => (name === oldName ? newName : name);
  const sql = 'SELECT record FROM subscriptions WHERE instr(record, ?)';
  for (const subscription of parseSubscriptions(store.getColumn(sql, JSON.stringify(oldName)))) {
    const { owner, isExternal, via, query } = subscription;
    const { agent, from, mention } = query;
    saveSubscription(store, {
      ...subscription,
      owner: isExternal ? owner : replaceName(owner),
      via: via && replaceName(via),
      query: {
        ...query,
        agent: agent?.map(replaceName),
        from: from?.map(replaceName),
        mention: mention?.map(replaceName),
      },
    });
  }
}

function toOwnerColumn({ owner, isExternal }: Pick<Subscription, 'owner' | 'isExternal'>): string {
  return isExternal ? `ext_${owner}` : owner;
}

export function deleteSubscription(store: Store, id: string): void {
  store.run('DELETE FROM subscriptions WHERE id = ?', id);
}

function parseSubscriptions(records: readonly string[]): Subscription[] {
  return records.map((record) => subscriptionKeys.fromStored(JSON.parse(record)));
}
