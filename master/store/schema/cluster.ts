import { sql } from "kysely";
import type { Change } from "../store.ts";

/** These hold only what passes between masters that are running. On SQLite they stay empty. */
export interface ClusterTables {
  /** One for each life of a master. Its lease lasts as long as the row, which others may delete once it `expires`. */
  masters: {
    id: string;
    name: string;
    /** Its machine and folder, where only one master can run at a time. */
    home: string;
    /** The sequence of the message that it joined with. The earliest member leads. */
    joined: number;
    /** Keeps its job ids apart from the others'. */
    slot: number;
    /** On the database's clock, in ms since the epoch. */
    expires: number;
    commits: number;
    /** The last message that it has dealt with. */
    heard: number;
  };
  /** Without a `recipient` it is for all but its sender. `body` is sealed. */
  cluster_messages: { sequence: number; sender: string; recipient: string | null; topic: string; body: Uint8Array };
  /** A new master's RSA key, and once another has answered, the store's key encrypted to it. */
  cluster_newcomers: { public_key: string; name: string; answer: Uint8Array | null };
  /** One row: the masters' TLS key and certificates, sealed. */
  cluster_identity: { pem: Uint8Array };
}

/** Of a job or a run. On SQLite it holds for all. */
export const isOrphan = sql<boolean>`(owner is null or owner not in (select id from masters))`;

export const createCluster: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("masters")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("home", "text", (column) => column.notNull())
    .addColumn("joined", "bigint", (column) => column.notNull())
    .addColumn("slot", "integer", (column) => column.notNull())
    .addColumn("expires", "bigint", (column) => column.notNull())
    .addColumn("commits", "bigint", (column) => column.notNull())
    .addColumn("heard", "bigint", (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("cluster_messages")
    .addColumn("sequence", "bigint", (column) => column.primaryKey())
    .addColumn("sender", "text", (column) => column.notNull())
    .addColumn("recipient", "text")
    .addColumn("topic", "text", (column) => column.notNull())
    .addColumn("body", bytes, (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("cluster_newcomers")
    .addColumn("public_key", "text", (column) => column.primaryKey())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("answer", bytes)
    .execute();
  await db.schema
    .createTable("cluster_identity")
    .addColumn("pem", bytes, (column) => column.notNull())
    .execute();
  for (const table of ["jobs", "runs", "events"])
    await db.schema.alterTable(table).addColumn("owner", "text").execute();
  await db.schema.alterTable("minions").addColumn("ledger_replaced", "bigint").execute();
};
