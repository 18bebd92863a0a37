import type { Agent } from './agent-record.ts';
import { selectAgentRecords } from './agents.ts';
import type { Store } from './store.ts';

/** Another machine in the relay. */
export interface Device {
  readonly name: string;
  readonly id: string;
  readonly isReachable: 0 | 1;
  /** When `isReachable` last changed. */
  readonly changedAt: number;
  /** The id, on that device, of the last status or life event copied from it. */
  readonly eventId: number | null;
}

/** The daemon's last recorded relay connection status. Stored as JSON under these keys. */
export interface RelayConnectionRecord {
  readonly isConnected: boolean;
  readonly problem?: string;
  /** When another device last acknowledged messages. */
  readonly lastPush?: number;
  /** The number of packets dropped since the daemon joined the relay, by reason. */
  readonly dropped: Readonly<Record<string, number>>;
}

export function listDevices(store: Store): Device[] {
  return store.all<Device>('SELECT * FROM relay_devices ORDER BY name');
}

export function findDevice(store: Store, name: string): Device | undefined {
  return store.get<Device>('SELECT * FROM relay_devices WHERE name = ?', name);
}

/** The device with this name, case-insensitively, or else the only one whose name starts with it. */
export function findDeviceByPrefix(store: Store, inputPrefix: string): Device | undefined {
  const prefix = inputPrefix.toUpperCase();
  const matches = listDevices(store).filter(({ name }) => prefix !== '' && name.startsWith(prefix));
  return matches.length === 1 ? matches[0] : matches.find(({ name }) => name === prefix);
}

export function saveDevice(store: Store, { name, id, isReachable, changedAt, eventId }: Device): void {
  store.run('REPLACE INTO relay_devices VALUES (?, ?, ?, ?, ?)', name, id, isReachable, changedAt, eventId);
}

export function deleteDevice(store: Store, name: string): void {
  store.run('DELETE FROM relay_devices WHERE name = ?', name);
  store.run('DELETE FROM relay_outbox WHERE device = ?', name);
  store.run('DELETE FROM relay_receipts WHERE device = ?', name);
}

/** The live agents of another device. */
export function listDeviceAgents(store: Store, device: string): Agent[] {
  return selectAgentRecords(store, "stoppedAt IS NULL AND name GLOB '*:' || ?", device);
}

/** The live agents of this device. */
export function listLocalAgents(store: Store): Agent[] {
  return selectAgentRecords(store, "stoppedAt IS NULL AND NOT instr(name, ':') ORDER BY rowid");
}

export function readConnectionRecord(store: Store): RelayConnectionRecord {
  const [record] = store.getColumn<string>('SELECT record FROM relay_link');
  return record ? (JSON.parse(record) as RelayConnectionRecord) : { isConnected: false, dropped: {} };
}

export function saveConnectionRecord(store: Store, record: RelayConnectionRecord): void {
  store.write(() => store.run('REPLACE INTO relay_link VALUES (1, ?)', JSON.stringify(record)));
}
