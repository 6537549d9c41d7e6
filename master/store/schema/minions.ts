import type { KeyStatus } from "../../../shared/protocol/messages.ts";
import type { Change } from "../store.ts";

export interface MinionTables {
  /** An id has at most one key that is not denied. `public_key` is base64. */
  keys: { id: string; public_key: string; status: KeyStatus; address: string; since: number };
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
    .addPrimaryKeyConstraint("keys_key", ["id", "public_key"])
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
