import type { Change } from "../store.ts";

export interface AccessTables {
  /** Sessions, one-time links and API tokens, by the hash of their secret. `holder` is sealed; `label` names an API token. */
  credentials: {
    hash: string;
    kind: "session" | "link" | "token";
    label: string | null;
    started: number;
    expires: number | null;
    holder: Uint8Array;
  };
  /** `id` sorts by time. `rights` is a digest of who acted and what they might do. `detail` is sealed. */
  audit: {
    id: string;
    time: number;
    who: string;
    allowed: 0 | 1;
    rights: string | null;
    jid: string | null;
    detail: Uint8Array;
  };
}

export const createAccess: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("credentials")
    .addColumn("hash", "text", (column) => column.primaryKey())
    .addColumn("kind", "text", (column) => column.notNull())
    .addColumn("label", "text", (column) => column.unique())
    .addColumn("started", "bigint", (column) => column.notNull())
    .addColumn("expires", "bigint")
    .addColumn("holder", bytes, (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("audit")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("time", "bigint", (column) => column.notNull())
    .addColumn("who", "text", (column) => column.notNull())
    .addColumn("allowed", "integer", (column) => column.notNull())
    .addColumn("rights", "text")
    .addColumn("jid", "text")
    .addColumn("detail", bytes, (column) => column.notNull())
    .execute();
  await db.schema.createIndex("audit_by_time").on("audit").column("time").execute();
  await db.schema.createIndex("audit_by_job").on("audit").column("jid").execute();
};
