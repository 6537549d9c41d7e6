// Group commit: what is asked for in one turn of the event loop is done in one transaction.
import { UserError } from "../../shared/errors.ts";
import { type Engine, OutageError } from "./engine.ts";
import type { Database, Store } from "./store.ts";

type Kind = "read" | "write" | "synced write";

interface Operation {
  readonly kind: Kind;
  readonly isUnhurried: boolean;
  work(db: Database): Promise<unknown>;
  onTaken?(): void;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Tells an operation's asker how it went. */
type Outcome = () => void;

const LINGER_MS = 25;
/** One turn can bring a whole fleet's results. Committed in parts of this many rows, what they hold dies young. */
const FULL_ROWS = 256;

export class CommitQueue {
  #queued: Operation[] = [];
  #draining?: Promise<void>;
  #lingering?: NodeJS.Timeout;
  #takeNow?: () => void;
  #isUnhurried = false;
  #isClosed = false;
  /** Writes that are committed, and wait for a sync. */
  #unsynced: { settle(): void; reject(error: unknown): void }[] = [];
  #syncing?: NodeJS.Timeout;

  constructor(private readonly engine: Engine) {}

  add<T>(kind: Kind, work: (db: Database) => Promise<T>, onTaken?: () => void): Promise<T> {
    if (this.#isClosed) return Promise.reject(new UserError("The master is stopping."));
    return new Promise((resolve, reject) => {
      this.#queued.push({ kind, isUnhurried: this.#isUnhurried, work, onTaken, resolve, reject });
      if (!this.#isUnhurried) this.hurry();
      else if (!this.#draining) this.#lingering ??= setTimeout(() => this.hurry(), LINGER_MS);
    });
  }

  unhurried<T>(ask: () => T): T {
    this.#isUnhurried = true;
    try {
      return ask();
    } finally {
      this.#isUnhurried = false;
    }
  }

  hurry(isFull = false): void {
    if (this.#isUnhurried && !isFull) return;
    clearTimeout(this.#lingering);
    this.#lingering = undefined;
    if (this.#queued.length > 0) this.#draining ??= this.#drain();
    // A tick that a promise asks for comes after all promises, so the writes of one callback stay together.
    if (isFull) queueMicrotask(() => process.nextTick(() => this.#takeNow?.()));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.engine.stopWaiting?.();
    this.hurry();
    await this.#draining;
    this.#sync();
    await this.engine.close();
  }

  async #drain(): Promise<void> {
    while (this.#queued.length > 0) {
      await new Promise<void>((resolve) => {
        this.#takeNow = resolve;
        setImmediate(resolve);
      });
      const batch = this.#queued.splice(0);
      for (const { onTaken } of batch) onTaken?.();
      await this.#settle(batch);
    }
    this.#draining = undefined;
  }

  async #settle(batch: readonly Operation[]): Promise<void> {
    try {
      await this.#commit(batch);
    } catch (error) {
      // The engine may have rolled back by itself, as SQLite does on a full disk.
      await this.engine.run("rollback").catch(() => {});
      // A read does not fail for the writes beside it.
      const reads = batch.filter(({ kind }) => kind === "read");
      const spared = new Set(reads.length < batch.length && !(error instanceof OutageError) ? reads : []);
      for (const operation of batch) if (!spared.has(operation)) operation.reject(error);
      if (spared.size > 0) await this.#settle(reads);
    }
  }

  /**
   * Unhurried writes that are swept along by one that needs no sync wait a little for the next that does. So a run's
   * step costs one sync, though its results and its next job are committed apart.
   */
  async #commit(batch: readonly Operation[]): Promise<void> {
    const synced = batch.filter(({ kind }) => kind === "synced write");
    const mayWait =
      synced.every(({ isUnhurried }) => isUnhurried) &&
      batch.some(({ kind, isUnhurried }) => kind === "write" && !isUnhurried);
    const syncsApart = this.engine.sync !== undefined && (mayWait || this.#unsynced.length > 0);
    const outcomes = await this.#transact(batch, synced.length > 0 && !syncsApart);
    batch.forEach(({ kind, reject }, index) => {
      const settle = outcomes[index] as Outcome;
      if (syncsApart && kind === "synced write") this.#unsynced.push({ settle, reject });
      else settle();
    });
    if (!syncsApart || !synced.length) return;
    if (mayWait) this.#syncing ??= setTimeout(() => this.#sync(), LINGER_MS);
    else this.#sync();
  }

  #sync(): void {
    clearTimeout(this.#syncing);
    this.#syncing = undefined;
    const waiting = this.#unsynced.splice(0);
    try {
      if (waiting.length) this.engine.sync?.();
      for (const { settle } of waiting) settle();
    } catch (error) {
      for (const { reject } of waiting) reject(error);
    }
  }

  /** A batch that an outage cuts off is done again, unless it turns out to have been committed. */
  async #transact(batch: readonly Operation[], sync: boolean): Promise<Outcome[]> {
    const writes = batch.some(({ kind }) => kind !== "read");
    for (;;) {
      let outcomes: Outcome[] = [];
      try {
        if (!writes) return await this.#oneByOne(batch, false);
        await this.engine.begin(sync);
        outcomes = await this.#together(batch).catch(async (error) => {
          if (error instanceof OutageError) throw error;
          await this.#undo("rollback", error);
          await this.engine.begin(sync);
          return this.#oneByOne(batch, true);
        });
        await this.engine.commit();
        return outcomes;
      } catch (error) {
        if (!(error instanceof OutageError) || !this.engine.recover) throw error;
        if (await this.engine.recover(error)) return outcomes;
      }
    }
  }

  /** Savepoints cost as much as small writes do, so a batch gets them only after one of its operations has failed. */
  async #together(batch: readonly Operation[]): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    for (const { work, resolve } of batch) {
      const value = await work(this.engine.db);
      outcomes.push(() => resolve(value));
    }
    return outcomes;
  }

  async #oneByOne(batch: readonly Operation[], inTransaction: boolean): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    for (const operation of batch) outcomes.push(await this.#attempt(operation, inTransaction));
    return outcomes;
  }

  async #attempt({ work, resolve, reject }: Operation, inTransaction: boolean): Promise<Outcome> {
    if (inTransaction) await this.engine.run("savepoint work");
    try {
      const value = await work(this.engine.db);
      if (inTransaction) await this.engine.run("release savepoint work");
      return () => resolve(value);
    } catch (error) {
      if (error instanceof OutageError) throw error;
      if (inTransaction) await this.#undo("rollback to savepoint work", error);
      return () => reject(error);
    }
  }

  /** If the engine has rolled back by itself, as SQLite does on a full disk, `cause` fails the whole batch. */
  #undo(statement: string, cause: unknown): Promise<void> {
    return this.engine.run(statement).catch((error) => Promise.reject(error instanceof OutageError ? error : cause));
  }
}

const ROWS_AT_ONCE = 512;

/** Rows in groups that stay within the engines' limits on parameters. */
export function* inGroups<Row>(rows: readonly Row[]): Iterable<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) yield rows.slice(start, start + ROWS_AT_ONCE);
}

/** A writer that gathers one turn's rows into few statements. Each call returns once its row is committed. */
export function gathered<Row>(
  store: Store,
  sync: boolean,
  write: (db: Database, rows: Row[]) => Promise<unknown>,
): (row: Row) => Promise<void> {
  let open: { rows: Row[]; done: Promise<void> } | undefined;
  const start = (rows: Row[]): Promise<void> => {
    const seal = (): void => {
      if (open?.rows === rows) open = undefined;
    };
    const work = async (db: Database): Promise<void> => {
      for (const group of inGroups(rows)) await write(db, group);
    };
    // A row that joined a commit under way would be parted from the writes asked for in the same turn.
    return store.write(work, { sync, onTaken: seal }).finally(seal);
  };
  return (row) => {
    if (!open) {
      const rows: Row[] = [];
      open = { rows, done: start(rows) };
    }
    store.hurry(open.rows.push(row) === FULL_ROWS);
    return open.done;
  };
}
