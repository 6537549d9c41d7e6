import type { Change } from "../store.ts";

export interface EventTables {
  events: {
    sequence: number;
    time: number;
    tag: string;
    sender: string | null;
    fired_by: string | null;
    data: Uint8Array;
    /** The member of a cluster that fired it. */
    owner: string | null;
  };
}

export const createEvents: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("events")
    .addColumn("sequence", "bigint", (column) => column.primaryKey())
    .addColumn("time", "bigint", (column) => column.notNull())
    .addColumn("tag", "text", (column) => column.notNull())
    .addColumn("sender", "text")
    .addColumn("fired_by", "text")
    .addColumn("data", bytes, (column) => column.notNull())
    .execute();
};
