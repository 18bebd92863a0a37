import type { Store } from './store.ts';

/** The digest of each file in a memory directory, by relative path. */
export type MemoryDigests = ReadonlyMap<string, string>;

/** Whether this line was already sent, or reported as invalid. */
export function isLineKnown(store: Store, bridge: string, digest: string): boolean {
  return store.getColumn('SELECT 1 FROM bridge_lines WHERE bridge = ? AND digest = ?', bridge, digest).length > 0;
}

export function recordBridgeLine(
  store: Store,
  bridge: string,
  digest: string,
  sent?: { lineId: string; messageId: number },
): void {
  store.run(
    'INSERT INTO bridge_lines VALUES (?, ?, ?, ?)',
    bridge,
    digest,
    sent?.lineId ?? null,
    sent?.messageId ?? null,
  );
}

/** The id of the message created from the latest line with `lineId`, unless a reset has deleted it. */
export function findMessageIdByLine(store: Store, bridge: string, lineId: string): number | undefined {
  const sql = 'SELECT max(id) FROM bridge_lines JOIN events ON id = messageId WHERE bridge = ? AND lineId = ?';
  return store.getColumn<number | null>(sql, bridge, lineId)[0] ?? undefined;
}

export function findLineIdByMessage(store: Store, bridge: string, messageId: number): string | undefined {
  const sql = 'SELECT lineId FROM bridge_lines INDEXED BY lines_by_message WHERE messageId = ? AND bridge = ?';
  return store.getColumn<string>(sql, messageId, bridge)[0];
}

export function readMemoryDigests(store: Store, bridge: string, directory: string): MemoryDigests | undefined {
  const [digests] = store.getColumn<string>(
    'SELECT digests FROM bridge_memories WHERE bridge = ? AND folder = ?',
    bridge,
    directory,
  );
  return digests === undefined ? undefined : new Map(JSON.parse(digests));
}

export function saveMemoryDigests(store: Store, bridge: string, directory: string, digests: MemoryDigests): void {
  store.run('REPLACE INTO bridge_memories VALUES (?, ?, ?)', bridge, directory, JSON.stringify([...digests]));
}
