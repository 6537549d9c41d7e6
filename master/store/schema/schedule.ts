import type { Change } from "../store.ts";

export interface ScheduleTables {
  /** The last turn of each job of the master's schedule. Whoever moves it on runs the job. */
  schedule_turns: { name: string; turn: number };
  /** The results that minions' schedules have sent lately, by the minion's own job id, so that none is kept twice. */
  schedule_reports: { minion: string; jid: string; received: number };
}

export const createSchedule: Change = async (db) => {
  await db.schema
    .createTable("schedule_turns")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("turn", "bigint", (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("schedule_reports")
    .addColumn("minion", "text", (column) => column.notNull())
    .addColumn("jid", "text", (column) => column.notNull())
    .addColumn("received", "bigint", (column) => column.notNull())
    .addPrimaryKeyConstraint("schedule_reports_key", ["minion", "jid"])
    .execute();
  await db.schema.createIndex("schedule_reports_by_age").on("schedule_reports").column("received").execute();
};
