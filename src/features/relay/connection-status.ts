import { type RelayConnectionRecord, readConnectionRecord, saveConnectionRecord } from '../../store/relay-devices.ts';
import type { Store } from '../../store/store.ts';
import type { DropReason } from './packets.ts';

/** The record that `relay status` shows. Updates are buffered until `flush`, so a packet flood causes few writes. */
export class ConnectionStatus {
  readonly #store: Store;
  readonly #signal: AbortSignal;
  #record: RelayConnectionRecord;
  #isSaved = true;

  /** Stops writing once `signal` aborts, because the next connection then owns the record. */
  constructor(store: Store, signal: AbortSignal) {
    this.#store = store;
    this.#signal = signal;
    this.#record = { isConnected: false, dropped: {}, lastPush: readConnectionRecord(store).lastPush };
    this.updateAndFlush({});
    signal.addEventListener('abort', () => saveConnectionRecord(store, { ...this.#record, isConnected: false }));
  }

  updateAndFlush(changes: Partial<RelayConnectionRecord>): void {
    this.update(changes);
    this.flush();
  }

  update(changes: Partial<RelayConnectionRecord>): void {
    this.#record = { ...this.#record, ...changes };
    this.#isSaved = false;
  }

  countDrop(reason: DropReason): void {
    const { dropped } = this.#record;
    this.update({ dropped: { ...dropped, [reason]: (dropped[reason] ?? 0) + 1 } });
  }

  flush(): void {
    if (this.#isSaved || this.#signal.aborted) return;
    saveConnectionRecord(this.#store, this.#record);
    this.#isSaved = true;
  }
}
