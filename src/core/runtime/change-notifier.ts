import { EventEmitter } from 'node:events';
import { closeSync, constants, openSync, watch, writeSync } from 'node:fs';

const pollIntervalMs = 50;

/**
 * Notifies listeners in this and other processes that the database has changed. Other processes are notified by a
 * write to a watched file, which works without a daemon and in a sandbox that forbids sockets.
 */
export class ChangeNotifier {
  readonly #path: string;
  readonly #fileDescriptor: number;
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  readonly #getDataVersion: () => unknown;
  #stopWatching: (() => void) | undefined;
  #pending: NodeJS.Immediate | undefined;

  /** `getDataVersion` changes only when another process commits, which filters out this process's own writes. */
  constructor(path: string, getDataVersion: () => unknown) {
    this.#path = path;
    this.#fileDescriptor = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o600);
    this.#getDataVersion = getDataVersion;
  }

  /** Deferred, so that listeners run after the caller has responded. Consecutive calls are coalesced. */
  notify(): void {
    this.#pending ??= setImmediate(() => {
      this.#writeNotificationFile();
      this.#listeners.emit('change');
    });
  }

  /** Returns a function that unsubscribes `listener`. */
  subscribe(listener: () => void): () => void {
    this.#stopWatching ??= this.#watch();
    this.#listeners.on('change', listener);
    return () => void this.#listeners.off('change', listener);
  }

  close(): void {
    if (this.#pending) this.#writeNotificationFile();
    this.#stopWatching?.();
    this.#listeners.removeAllListeners();
    closeSync(this.#fileDescriptor);
  }

  #writeNotificationFile(): void {
    clearImmediate(this.#pending);
    this.#pending = undefined;
    try {
      writeSync(this.#fileDescriptor, '.', 0);
    } catch {
      // On a full disk, listeners in other processes detect the change at their next poll.
    }
  }

  #watch(): () => void {
    let lastVersion = this.#getDataVersion();
    const checkForChange = (): void => {
      const version = this.#getDataVersion();
      if (version === lastVersion) return;
      lastVersion = version;
      this.#listeners.emit('change');
    };
    try {
      const watcher = watch(this.#path, { persistent: false }, checkForChange);
      return () => watcher.close();
    } catch {
      // Linux allows 128 inotify instances per user by default, which editors and thirty agents can exhaust.
      const timer = setInterval(checkForChange, pollIntervalMs).unref();
      return () => clearInterval(timer);
    }
  }
}
