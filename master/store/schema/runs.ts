import type { Change } from "../store.ts";

export type RunStatus = "running" | "succeeded" | "failed" | "cancelled";

export interface RunTables {
  /** `request` and `outcome` are sealed. `bus_cursor` is where the bus stood when it began. */
  runs: {
    id: string;
    title: string;
    started_by: string;
    status: RunStatus;
    cancel: "gently" | "by force" | null;
    started: number;
    ended: number | null;
    bus_cursor: number;
    request: Uint8Array;
    outcome: Uint8Array | null;
    /** The member of a cluster that carries it. */
    owner: string | null;
  };
  /** The journal, a row for each commit: what changed in its `steps`, and the `news` for watchers. Both are sealed. */
  run_journal: { run: string; sequence: number; steps: Uint8Array | null; news: Uint8Array | null };
  /** The queue of each lock, holders included, in the order of `sequence`. */
  run_locks: { sequence: number; name: string; run: string; path: string; held: 0 | 1 };
}

export const createRuns: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("runs")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("title", "text", (column) => column.notNull())
    .addColumn("started_by", "text", (column) => column.notNull())
    .addColumn("status", "text", (column) => column.notNull())
    .addColumn("cancel", "text")
    .addColumn("started", "bigint", (column) => column.notNull())
    .addColumn("ended", "bigint")
    .addColumn("bus_cursor", "bigint", (column) => column.notNull())
    .addColumn("request", bytes, (column) => column.notNull())
    .addColumn("outcome", bytes)
    .execute();
  await db.schema
    .createTable("run_journal")
    .addColumn("run", "text", (column) => column.notNull())
    .addColumn("sequence", "integer", (column) => column.notNull())
    .addColumn("steps", bytes)
    .addColumn("news", bytes)
    .addPrimaryKeyConstraint("run_journal_key", ["run", "sequence"])
    .execute();
  await db.schema
    .createTable("run_locks")
    .addColumn("sequence", "bigint", (column) => column.primaryKey())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("run", "text", (column) => column.notNull())
    .addColumn("path", "text", (column) => column.notNull())
    .addColumn("held", "integer", (column) => column.notNull())
    .execute();
};
