import type { Change } from "../store.ts";

export interface VersionTables {
  /** One row. `canary` is something sealed, to tell a wrong key at once. This table never changes shape. */
  store_version: { version: number; canary: Uint8Array };
}

export const createVersion: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("store_version")
    .addColumn("version", "integer", (column) => column.notNull())
    .addColumn("canary", bytes, (column) => column.notNull())
    .execute();
};
