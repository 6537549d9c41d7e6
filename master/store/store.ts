import type { Kysely } from "kysely";
import type { Tables } from "./tables.ts";

export type Database = Kysely<Tables>;

/**
 * All that a master keeps. Reads and writes run one at a time, in the order they were asked for, so a read sees every
 * earlier write and a write is never durable before an earlier one. Writes asked for in one turn of the event loop
 * share a commit: await only the last of several. `work` must await nothing but `db`. Keep SQL portable to PostgreSQL.
 */
export interface Store {
  read<T>(work: (db: Database) => Promise<T>): Promise<T>;
  /** All or nothing. It returns once committed: to the disk, or with `sync: false` to the system (safe from kill -9). */
  write<T>(work: (db: Database) => Promise<T>, options?: { readonly sync?: boolean }): Promise<T>;
  /**
   * Writes that `ask` asks for before it returns may wait a few milliseconds, to share a commit with those that follow.
   * Any other read or write ends the wait, so the order holds.
   */
  unhurried<T>(ask: () => T): T;
  /** Ends that wait, unless it is called from `ask`. For whoever adds to a write that was asked for earlier. */
  hurry(): void;
  /** Encodes values, and plain objects of them, and encrypts them with the master's key. */
  seal(data: unknown): Uint8Array;
  unseal<T>(sealed: Uint8Array): T;
  close(): Promise<void>;
}

/** One subject's part of a migration. `types` names the column types that the engines spell differently. */
export type Change = (db: Database, types: { readonly bytes: "blob" | "bytea" }) => Promise<void>;
