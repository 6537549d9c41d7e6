// A whole store in a form that belongs to no engine: what a backup holds, and what fills a store.
import { sql } from "kysely";
import { MIGRATIONS } from "../store/migrations.ts";
import { createVersion } from "../store/schema/version.ts";
import { connectSqlite } from "../store/sqlite.ts";
import type { Change, Database } from "../store/store.ts";

export interface Page {
  readonly table: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly unknown[])[];
}

/** Rows by table. */
export type Counts = Readonly<Record<string, number>>;

export interface Contents {
  /** The store's format. */
  readonly version: number;
  readonly counts: Counts;
  pages(): AsyncIterable<Page>;
}

/** What such a table holds means something only to the masters that are running, so it is never copied. */
export const isPassing = (table: string): boolean => table === "masters" || table.startsWith("cluster_");

export const total = (counts: Counts): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

export async function countRows(db: Database, tables: readonly string[]): Promise<Counts> {
  const counts: Record<string, number> = {};
  for (const table of tables) {
    const { rows } = await sql<{ count: number }>`select count(*) as count from ${sql.table(table)}`.execute(db);
    counts[table] = Number(rows[0]?.count);
  }
  return counts;
}

export async function createTables(db: Database, types: Parameters<Change>[1], version: number): Promise<void> {
  for (const change of [createVersion, ...MIGRATIONS.slice(0, version).flat()]) await change(db, types);
}

/**
 * A format's tables in the order they are made, with the rows that they start with. The migrations are tried in memory:
 * a database may hold others' tables too, such as a returner's. `folder` is the master's data folder.
 */
export async function newStoreOf(version: number, folder: string): Promise<Counts> {
  const { db, close } = connectSqlite(folder, ":memory:");
  try {
    await createTables(db, { bytes: "blob" }, version);
    const listing = sql<{ name: string }>`select name from sqlite_master where type = 'table' order by rowid`;
    const tables = (await listing.execute(db)).rows.map(({ name }) => name);
    return { ...(await countRows(db, tables)), store_version: 1 };
  } finally {
    close();
  }
}
