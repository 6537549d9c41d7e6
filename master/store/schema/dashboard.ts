import type { Change } from "../store.ts";

export interface DashboardTables {
  /** The last highstate that each minion answered, but for dry runs. It outlasts its job. */
  highstates: {
    minion: string;
    jid: string;
    time: number;
    status: "succeeded" | "failed";
    total: number;
    changed: number;
    failed: number;
  };
  /** The run that an idempotency key stands for. `name` and `request` are digests. It is `started` once it is stored. */
  run_keys: { name: string; request: string; run: string; claimed: number; started: 0 | 1 };
}

export const createDashboard: Change = async (db) => {
  await db.schema
    .createTable("highstates")
    .addColumn("minion", "text", (column) => column.primaryKey())
    .addColumn("jid", "text", (column) => column.notNull())
    .addColumn("time", "bigint", (column) => column.notNull())
    .addColumn("status", "text", (column) => column.notNull())
    .addColumn("total", "integer", (column) => column.notNull())
    .addColumn("changed", "integer", (column) => column.notNull())
    .addColumn("failed", "integer", (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("run_keys")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("request", "text", (column) => column.notNull())
    .addColumn("run", "text", (column) => column.notNull())
    .addColumn("claimed", "bigint", (column) => column.notNull())
    .addColumn("started", "integer", (column) => column.notNull())
    .execute();
};
