import type { Change } from "../store.ts";

export interface MineTables {
  /** What each minion has published. `entry` is sealed. */
  mine: { name: string; minion: string; entry: Uint8Array };
}

export const createMine: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("mine")
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("minion", "text", (column) => column.notNull())
    .addColumn("entry", bytes, (column) => column.notNull())
    .addPrimaryKeyConstraint("mine_key", ["name", "minion"])
    .execute();
  await db.schema.createIndex("mine_by_minion").on("mine").column("minion").execute();
};
