import type { KeyStatus } from "../../../shared/protocol/messages.ts";
import type { Change } from "../store.ts";

export interface MinionTables {
  /** An id has at most one key that is not denied. `public_key` is base64, and `labels` JSON pairs. */
  keys: { id: string; public_key: string; status: KeyStatus; address: string; since: number; labels: string };
  /** `hash` is the SHA-256 of the whole join token. */
  tokens: {
    name: string;
    hash: string;
    ids: string;
    labels: string;
    uses: number;
    used: number;
    expires: number;
    maker: string;
  };
  /** What is cached of accepted minions. Grains and pillar are sealed. */
  minions: {
    id: string;
    grains: Uint8Array | null;
    pillar: Uint8Array | null;
    process: string | null;
    process_replaced: number | null;
    boot: string | null;
    boot_replaced: number | null;
    ledger: string | null;
    ledger_replaced: number | null;
  };
}

export const createMinions: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("keys")
    .addColumn("id", "text", (column) => column.notNull())
    .addColumn("public_key", "text", (column) => column.notNull())
    .addColumn("status", "text", (column) => column.notNull())
    .addColumn("address", "text", (column) => column.notNull())
    .addColumn("since", "bigint", (column) => column.notNull())
    .addColumn("labels", "text", (column) => column.notNull())
    .addPrimaryKeyConstraint("keys_key", ["id", "public_key"])
    .execute();
  await db.schema
    .createTable("tokens")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("hash", "text", (column) => column.notNull().unique())
    .addColumn("ids", "text", (column) => column.notNull())
    .addColumn("labels", "text", (column) => column.notNull())
    .addColumn("uses", "integer", (column) => column.notNull())
    .addColumn("used", "integer", (column) => column.notNull())
    .addColumn("expires", "bigint", (column) => column.notNull())
    .addColumn("maker", "text", (column) => column.notNull())
    .execute();
  await db.schema
    .createTable("minions")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("grains", bytes)
    .addColumn("pillar", bytes)
    .addColumn("process", "text")
    .addColumn("process_replaced", "bigint")
    .addColumn("boot", "text")
    .addColumn("boot_replaced", "bigint")
    .addColumn("ledger", "text")
    .execute();
};
