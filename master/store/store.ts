import type { Kysely } from "kysely";
import type { Tables } from "./tables.ts";

export type Database = Kysely<Tables>;

export interface WriteOptions {
  readonly sync?: boolean;
  /** Called as its commit begins. What is asked for after that goes into a later one. */
  onTaken?(): void;
}

/**
 * All that a master keeps. Reads and writes run one at a time, in the order they were asked for, so a read sees every
 * earlier write and a write is never durable before an earlier one. Writes asked for in one turn of the event loop
 * share a commit: await only the last of several. `work` must await nothing but `db`, and change nothing else: after
 * an outage, or a failure of any work in its commit, it runs again. Even in a cluster only one write runs at a time.
 * Keep SQL portable to both engines.
 */
export interface Store {
  /** Only on a store that several masters can open. */
  readonly sharing?: Sharing;
  read<T>(work: (db: Database) => Promise<T>): Promise<T>;
  /** All or nothing. It returns once committed: to the disk, or with `sync: false` to the system (safe from kill -9). */
  write<T>(work: (db: Database) => Promise<T>, options?: WriteOptions): Promise<T>;
  /**
   * Writes that `ask` asks for before it returns may wait a moment, to share a commit with those that follow.
   * Any other read or write ends the wait, so the order holds.
   */
  unhurried<T>(ask: () => T): T;
  /**
   * Ends that wait, unless it is called from `ask`. For whoever adds to a write that was asked for earlier. One that
   * `isFull` does not even wait for the end of the turn, only for that of the callback and its promises.
   */
  hurry(isFull?: boolean): void;
  /** Encodes values, and plain objects of them, and encrypts them with the master's key. */
  seal(data: unknown): Uint8Array;
  unseal<T>(sealed: Uint8Array): T;
  close(): Promise<void>;
}

/** A second connection, which waits for no write. */
export interface SideChannel {
  readonly db: Database;
  /** Connects if it has to. `onCommit` is then called after each write of another process, unless the link fails. */
  listen(onCommit: () => void): Promise<void>;
  /** Ends the connections of a master, and so any write that it is in the middle of. */
  disconnect(member: string): Promise<void>;
  close(): void;
}

export interface Fence {
  /** The id of a row of `masters`. */
  readonly member: string;
  /** How long a write may hold up the other masters while nothing is heard from this one. */
  readonly stallMs: number;
  onOutage(error: Error): void;
  onLost(): void;
}

export interface Sharing {
  /** From here on a write commits only while the member's row is there, and work waits for an outage to end. */
  fence(fence: Fence): Promise<void>;
  /** A statement on it fails after `patienceMs`, and the store's own connection is then made anew too. */
  sideChannel(patienceMs: number): SideChannel;
}

/** One subject's part of a migration. `types` names the column types that the engines spell differently. */
export type Change = (db: Database, types: { readonly bytes: "blob" | "bytea" }) => Promise<void>;
