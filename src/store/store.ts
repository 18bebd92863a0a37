import { statSync } from 'node:fs';
import type { Database, Statement } from 'better-sqlite3';
import { HcomError } from '../lib/errors.ts';
import { openDatabase } from './open.ts';

export type SqlValue = string | number | null;

interface DurableWrite {
  readonly work: () => unknown;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
}

/** `FULL` syncs each commit to the disk. */
type Synchronous = 'FULL' | 'NORMAL';

const maxCachedStatements = 500;
const batchDelayMs = 2;

/** The database connection. Only modules in this directory pass SQL to it. */
export class Store {
  readonly #database: Database;
  readonly #inode: number;
  readonly #statements = new Map<string, Statement>();
  readonly #transaction: (work: () => unknown) => unknown;
  readonly #onCommit: () => void;
  #pendingWrites: DurableWrite[] = [];
  #wasLastBatchShared = false;
  #synchronous: Synchronous | undefined;

  constructor(path: string, onCommit: () => void) {
    this.#database = openDatabase(path);
    this.#inode = statSync(path).ino;
    this.#transaction = this.#database.transaction((work: () => unknown) => work()).immediate;
    this.#onCommit = onCommit;
  }

  get isInTransaction(): boolean {
    return this.#database.inTransaction;
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#prepare(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  /** The first column of each row. */
  getColumn<Value>(sql: string, ...values: SqlValue[]): Value[] {
    return this.#prepare(sql)
      .pluck()
      .all(...values) as Value[];
  }

  /** The store cannot be written to while the iterator is open. */
  iterate<Row>(sql: string, ...values: SqlValue[]): IterableIterator<Row> {
    return this.#prepare(sql).iterate(...values) as IterableIterator<Row>;
  }

  run(sql: string, ...values: SqlValue[]): { changes: number; lastInsertRowid: number | bigint } {
    return this.#prepare(sql).run(...values);
  }

  /** Runs `work` in a transaction that survives a process crash, but not necessarily a power loss. May be nested. */
  write<Result>(work: () => Result): Result {
    return this.#database.inTransaction ? work() : this.#commit(work, 'NORMAL');
  }

  /** Resolves once `work` is on disk. Concurrent writes share one fsync, but each fails independently. */
  writeDurably<Result>(work: () => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#pendingWrites.push({ work, resolve, reject }) === 1) this.#scheduleCommit();
    });
  }

  /** Changes whenever another connection commits. */
  getDataVersion(): number | undefined {
    return this.getColumn<number>('SELECT data_version FROM pragma_data_version')[0];
  }

  /** Whether the file was deleted or replaced after it was opened. No other process would see a write to it. */
  isReplaced(): boolean {
    return statSync(this.#database.name, { throwIfNoEntry: false })?.ino !== this.#inode;
  }

  close(): void {
    this.#database.close();
  }

  /**
   * Node accepts one connection per event loop iteration. After a shared batch, wait `batchDelayMs` for more writes.
   */
  #scheduleCommit(): void {
    if (this.#wasLastBatchShared) setTimeout(() => this.#commitPendingWrites(), batchDelayMs);
    else setImmediate(() => setImmediate(() => this.#commitPendingWrites()));
  }

  #commitPendingWrites(): void {
    const batch = this.#pendingWrites;
    this.#pendingWrites = [];
    this.#wasLastBatchShared = batch.length > 1;
    try {
      const results = this.#commit(
        () => batch.map((write) => this.#runBatchedWrite(write, batch.length === 1)),
        'FULL',
      );
      for (const [index, { resolve }] of batch.entries()) resolve(results[index] as never);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }

  #commit<Result>(work: () => Result, synchronous: Synchronous): Result {
    if (this.isReplaced()) {
      throw new HcomError(
        `${this.#database.name} was deleted or replaced while this command ran. Run it again; nothing was written.`,
      );
    }
    if (synchronous !== this.#synchronous) this.#database.exec(`PRAGMA synchronous = ${synchronous}`);
    this.#synchronous = synchronous;
    const result = this.#transaction(work) as Result;
    this.#onCommit();
    return result;
  }

  #runBatchedWrite({ work, reject }: DurableWrite, isOnlyWrite: boolean): unknown {
    if (isOnlyWrite) return work();
    try {
      return this.#transaction(work);
    } catch (error) {
      // Some failures, such as a full disk, roll the whole transaction back.
      if (!this.#database.inTransaction) throw error;
      return reject(error);
    }
  }

  #prepare(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#statements.size >= maxCachedStatements) this.#statements.clear();
      // SQLite re-plans a statement whenever a bare parameter in its LIMIT is bound.
      statement = this.#database.prepare(sql.replaceAll('LIMIT ?', 'LIMIT +?'));
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
